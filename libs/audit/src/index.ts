export { inTurn } from './erasure/apply.ts';
export { erase } from './erasure/erase.ts';
export { expire } from './erasure/retention.ts';
export type { Subject } from './erasure/selection.ts';
export { AuditEntry, type AuditFilter, type AuditPage, searchAudit } from './search.ts';
export { latestAudit, streamAudit } from './stream.ts';
export { Moment } from './timeline.ts';
export { Explanation, explain } from './why.ts';
