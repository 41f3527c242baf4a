export { schedulerRules } from './rules.ts';
export { startScheduler } from './scheduler.ts';
