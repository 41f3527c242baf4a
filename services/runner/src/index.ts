export { type Runner, startRunner } from './host/runner.ts';
