import type { AutomationFacts, ServiceName } from '@onedoor/contracts';
import type { Database } from '@onedoor/db';
import type { Bodies, ErasureScope } from '@onedoor/log';
import { type RawBuilder, sql } from 'kysely';
import { inTurn, order, type Stores } from './apply.ts';
import { type Located, scan } from './scan.ts';
import { senderOf, Trail } from './trail.ts';

/** A service may copy text between the scan and the rebuild, so the scan is repeated. */
const MAX_ROUNDS = 4;
const OPERATOR = { kind: 'operator' } as const;

export type Subject = Exclude<ErasureScope, { beforeMs: number }>;
export type Submit = <To extends ServiceName>(to: To, body: Bodies[To]) => Promise<unknown>;

export interface Erased {
  events: number;
  files: number;
  /** The ids of the open work that was ended, since it could not go on without its text. */
  ended: string[];
}

export async function keysOf(db: Database, query: RawBuilder<unknown>): Promise<string[]> {
  return (await query.execute(db)).rows.map((row) => (row as { key: string }).key);
}

/** Erases what was said by a person, in a session or to an agent, and all that was made of it. */
export function erase(stores: Stores, subject: Subject, submit: Submit): Promise<Erased> {
  return inTurn(stores, async () => {
    const { trail, erases, owns } = await select(stores.db, subject);
    let found = await scan(stores.log, trail, erases);
    const erased = { events: 0, files: 0, ended: await endOpenWork(stores.db, trail, owns, submit) };
    if (erased.ended.length > 0) found = await scan(stores.log, trail, erases);
    for (let round = 1; found.events > 0; round++) {
      erased.events += found.events;
      erased.files += await order(stores, subject, found);
      if (round === MAX_ROUNDS) break;
      found = await scan(stores.log, trail, erases);
    }
    return erased;
  });
}

type Owns = (automation: AutomationFacts) => boolean;

async function select(
  db: Database,
  subject: Subject,
): Promise<{ trail: Trail; erases(found: Located): boolean; owns: Owns }> {
  const orderedAtMs = Date.now();
  const { person, sessionId, agentId } = subject as { person?: string; sessionId?: string; agentId?: string };
  const accounts = person ? await keysOf(db, sql`select key from people where data->>'email' = ${person}`) : [];
  const names = new Set<unknown>(person ? [person, ...accounts] : []);
  const theirs = sql`(person = any(${[...names]}) or session_id = ${sessionId ?? null} or agent_id = ${agentId ?? null})`;
  const trail = new Trail(await keysOf(db, sql`select key from runs where ${theirs}`));
  // A summary, and what was read of a thread, quote everyone who spoke in it.
  const beside = new Set<unknown>(
    await keysOf(db, sql`select key from runs where session_id in (select session_id from runs where ${theirs})`),
  );

  const owns: Owns = ({ origin, edited, author, as, agentId: ofAgent }) =>
    (origin === 'api' || origin === 'chat' || !!edited) &&
    (names.has(author) || ofAgent === agentId || (as.kind === 'asker' && trail.ids.has(as.runId)));

  function erases({ event }: Located): boolean {
    const isEarlier = event.atMs <= orderedAtMs;
    const triggered = event.type === 'workflow.triggered' && names.has(event.person);
    if (trail.follow(event, isEarlier && triggered)) return true;
    if (!isEarlier) return false;
    if (event.type === 'session.summarised' || event.type === 'run.briefed') return beside.has(event.runId);
    if (event.type === 'automation.defined')
      return owns((event as unknown as { automation: AutomationFacts }).automation);
    return names.has(event.person) || names.has(senderOf(event));
  }
  return { trail, erases, owns };
}

async function endOpenWork(db: Database, { ids }: Trail, owns: Owns, submit: Submit): Promise<string[]> {
  const open = async (query: RawBuilder<unknown>): Promise<string[]> =>
    (await keysOf(db, query)).filter((key) => ids.has(key));
  const automations = (await db.selectFrom('automations').select('data').execute())
    .map(({ data }) => data)
    .filter(owns);
  const watches = await open(sql`select key from watches where status = 'active'`);
  const reviews = await open(
    sql`select key from approvals where data->>'status' = 'pending' and data->>'kind' = 'reply'`,
  );
  // The latest first, so that no cancellation lets the next turn of its session start.
  const runs = await open(
    sql`select key from runs where status in ('queued', 'running', 'input-required') order by key desc`,
  );

  for (const { automationId, edited, removed, enabledByHand } of automations) {
    const about = { by: OPERATOR, automationId };
    if (!edited || removed) await submit('scheduler', { type: 'automation.delete', ...about });
    // One from the file loses the edit, and keeps its switch.
    else
      for (const enabled of new Set([undefined, enabledByHand]))
        await submit('scheduler', { type: 'automation.switch', ...about, enabled });
  }
  for (const watchId of watches) await submit('scheduler', { type: 'watch.cancel', by: OPERATOR, watchId });
  for (const approvalId of reviews) await submit('coordinator', { type: 'review.withdraw', approvalId });
  for (const runId of runs) await submit('coordinator', { type: 'run.cancel', caller: OPERATOR, runId });
  return [...automations.map(({ automationId }) => automationId), ...watches, ...reviews, ...runs];
}
