export { webRoutes } from './api.ts';
export { watchDatabase } from './database-health.ts';
export type { Connector } from './routes/deploy.ts';
