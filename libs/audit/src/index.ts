export { AuditEntry, type AuditFilter, type AuditPage, searchAudit } from './search.ts';
export { Moment } from './timeline.ts';
export { Explanation, explain } from './why.ts';
