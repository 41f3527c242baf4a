export { startOutbox } from './outbox.ts';
export { outboxRules } from './rules.ts';
