import { setTimeout as sleep } from 'node:timers/promises';
import { checkpointOf, type Database } from '@onedoor/db';

const POLL_MS = 20;
const PATIENCE_MS = 1000;

/** The tables follow the log by a moment. It gives up on a service that has stopped. */
export async function untilProjected(db: Database, writer: string, sequence: number): Promise<void> {
  if (writer === 'ledger') return;
  const deadlineMs = Date.now() + PATIENCE_MS;
  while ((await checkpointOf(db, writer)) < sequence && Date.now() < deadlineMs) await sleep(POLL_MS);
}
