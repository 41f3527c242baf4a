export { startCoordinator } from './coordinator.ts';
export { coordinatorRules } from './rules.ts';
