import type { StreamConfig } from '@nats-io/jetstream';
import { OnedoorError } from '@onedoor/contracts';
import { appendCommit, type Commit, newCommitId, type Positions, readCommit } from '../commit.ts';
import type { Log } from '../connect.ts';
import { type Ledger, readLedger } from '../record/ledger.ts';
import { refuseHalfWritten } from '../record/rewrite-marker.ts';
import { COMMANDS, eventSubject } from '../streams.ts';
import { catchUp, verifiedCheckpoint } from './catch-up.ts';
import { confirmed } from './confirmed.ts';
import type { Checkpoint, RowStore } from './row-store.ts';
import type { Rules } from './service.ts';

/** A service's last commit. */
export interface Head {
  sequence: number;
  counter: number;
  positions: Positions;
}

/** Fences every earlier leader with an empty commit, then brings the tables up to it. */
export async function takeOver(
  log: Log,
  rules: Rules,
  store: RowStore,
  signal: AbortSignal,
): Promise<{ head: Head; commandsMaxBytes: number; ledger: Ledger }> {
  await refuseHalfWritten(log.manager);
  const { from, last, positions, config } = await confirmed(log, () => inspect(log, rules, store), signal);
  const counter = (last?.counter ?? 0) + 1;
  const sequence = await appendCommit(
    log,
    rules.name,
    last?.sequence ?? 0,
    { id: newCommitId(), counter, positions },
    [],
  );
  const ledger = await readLedger(log);
  await catchUp(log, rules, store, { from, head: sequence, strikes: ledger.strikes }, signal);
  return {
    ledger,
    head: { sequence, counter, positions },
    commandsMaxBytes: config.max_bytes > 0 ? config.max_bytes : Infinity,
  };
}

interface Findings {
  from: Checkpoint;
  last: Commit | undefined;
  positions: Positions;
  config: StreamConfig;
}

async function inspect(log: Log, rules: Rules, store: RowStore): Promise<Findings> {
  const from = await verifiedCheckpoint(log, rules, store);
  const last = await readCommit(log, { last_by_subj: eventSubject(rules.name) });
  const positions = last?.positions ?? { commands: 0, followed: {} };

  // A consumer that starts past the end is silently moved to the end, which would skip commands.
  const { state, config } = await log.manager.streams.info(COMMANDS);
  if (positions.commands > state.last_seq) {
    throw new OnedoorError(
      'log.commands_truncated',
      `The ${rules.name} has read ${COMMANDS} to ${positions.commands}, but it ends at ${state.last_seq}. Restore it, or create it again with first_seq above ${positions.commands}.`,
    );
  }
  return { from, last, positions, config };
}
