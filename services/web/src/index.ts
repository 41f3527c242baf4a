export { webRoutes } from './api.ts';
export type { Connector } from './connector.ts';
export { watchDatabase } from './database-health.ts';
