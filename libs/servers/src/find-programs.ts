import { findNats } from './nats-program.ts';
import { findPostgres } from './postgres-program.ts';
import type { Say } from './supervisor.ts';

/** Makes sure that both servers' programs are on this machine, fetching what is missing. */
export async function findPrograms(say: Say): Promise<void> {
  await Promise.all([findNats(say), findPostgres(say)]);
}
