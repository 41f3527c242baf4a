export { webRoutes } from './api.ts';
export { watchDatabase } from './database-health.ts';
