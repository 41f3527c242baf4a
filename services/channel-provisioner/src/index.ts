export { startProvisioner } from './provisioner.ts';
export { provisionerRules } from './rules.ts';
