import { type IdentityAnswer, type IdentityQuestion, type RunRow, runnerSubjects } from '@onedoor/contracts';
import { checkpointOf, type Database } from '@onedoor/db';
import { type Foundation, type Log, type Performer, untilDone } from '@onedoor/log';
import { sql } from 'kysely';
import type { Sweep } from './agents/tables.ts';
import { Dispatcher } from './dispatcher.ts';
import { type Identification, idOfSender } from './routing/tables.ts';
import type { EffectResult } from './runs/results.ts';
import type { RunEffect } from './runs/tables.ts';

const IDENTIFY_TIMEOUT_MS = 5000;
const SWEEP_PAGE_RUNS = 200;

export function newPerformer(
  { log, db }: Foundation,
  term: number,
): Performer<RunEffect | Sweep | Identification, EffectResult> {
  const dispatcher = new Dispatcher(log, term);
  return {
    start(effect, context) {
      if (effect.kind === 'sweep') return untilDone(() => findStoppedRuns(db, effect, context.position), context);
      if (effect.kind === 'identify-held') return untilDone(() => identifyHeld(log, effect), context);
      if (effect.kind === 'identify') return untilDone(() => identify(log, effect.run), context);
      return dispatcher.add({ run: effect.run, position: context.position }, context.resumed);
    },
    onResumed: () => dispatcher.open(),
    close: () => dispatcher.close(),
  };
}

async function identify(log: Log, { runId, to, sender }: RunRow): Promise<EffectResult> {
  const question = { platform: to?.platform ?? '', workspace: to?.workspace, id: sender?.id ?? '' };
  return { kind: 'identity', runId, answer: await askWho(log, question) };
}

async function identifyHeld(log: Log, { question }: Identification): Promise<EffectResult> {
  return {
    kind: 'held-identity',
    person: idOfSender(question.platform, question.id),
    answer: await askWho(log, question),
  };
}

/** Runners hold the platforms' tokens, so one of them asks. */
async function askWho(log: Log, question: IdentityQuestion): Promise<IdentityAnswer> {
  const reply = await log.nats.request(runnerSubjects.identify, JSON.stringify(question), {
    timeout: IDENTIFY_TIMEOUT_MS,
  });
  return reply.json<IdentityAnswer>();
}

async function findStoppedRuns(
  db: Database,
  { agentId, stops }: Sweep,
  position: number,
): Promise<EffectResult | undefined> {
  if ((await checkpointOf(db, 'coordinator')) < position) return undefined;
  const found = await db
    .selectFrom('runs')
    .select('key')
    .where('agent_id', '=', agentId)
    .where(sql<boolean>`status in ('queued', 'running', 'input-required') and (data->>'stops')::int < ${stops}`)
    .limit(SWEEP_PAGE_RUNS)
    .execute();
  return { kind: 'stopped-runs', agentId, stops, runIds: found.map(({ key }) => key) };
}
