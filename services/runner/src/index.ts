export { probeModel } from './host/probe-model.ts';
export { type Runner, startRunner } from './host/runner.ts';
