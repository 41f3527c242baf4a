export { lockDataDir } from './data-dir.ts';
export { findPrograms } from './find-programs.ts';
export { startNats } from './nats.ts';
export { startPostgres } from './postgres.ts';
export { ServerError } from './server-error.ts';
export type { PrivateServer, ServerOptions } from './supervisor.ts';
