import { Draft, decideBatch } from '@onedoor/log';
import { expect, test } from 'vitest';
import { coordinatorRules } from './rules.ts';
import { runs } from './runs/tables.ts';

const NOW_MS = 1_800_000_000_000;
const ANN = 'ann@example.com';
const OPERATOR = { kind: 'operator' };
const ROOM = { platform: 'chat', room: 'C1' };
const agent = (more) => ({
  ...{ name: 'Agent', owner: ANN },
  definition: {
    ...{ driver: { baseDir: '/', module: 'a.mjs' }, access: 'workspace', timeoutMs: 1000, maxRetries: 0 },
    limits: { toolCallsPerRun: 5, repeatedCalls: 5, concurrentRuns: 1000, tokensPerDay: 1000 },
    ...{ approvals: { refund: { required: true } }, delegates: [], ...more },
  },
});

/** The rules, with rows that live in memory. */
function coordinator() {
  const rows = new Draft(() => null);
  let commits = 0;
  const take = (input) => {
    const entry = { envelope: { replyTo: 'test' }, input };
    const decided = decideBatch(coordinatorRules, [entry], { id: `c${commits++}`, nowMs: NOW_MS }, rows);
    if (decided.failure) throw decided.failure.error;
    return { ...decided.replies[0].outcome, events: decided.eventsAsJson.map((json) => JSON.parse(json)) };
  };
  const send = (type, rest) => take({ kind: 'command', command: coordinatorRules.commands.parse({ type, ...rest }) });
  const settings = { admins: [], runsPerPersonPerMinute: 100, defaultAgent: 'atlas', platforms: [] };
  const agents = {
    atlas: agent(),
    birch: agent(),
    closed: agent({ access: [] }),
    far: agent({ driver: { baseDir: '/', a2a: { url: 'u' } } }),
  };
  send('config.apply', { dryRun: false, definitions: { settings, types: {}, agents } });

  const from = (name, thread = 't') => ({ place: { ...ROOM, thread }, sender: name, outsider: false, direct: false });
  const identify = (about, name) =>
    take({ kind: 'result', result: { ...about, answer: { known: true, email: `${name}@example.com` } } });
  return {
    take,
    send,
    from,
    status: (runId) => rows.need(runs, runId).status,
    say(name, text, { thread = 't', addressee = 'us' } = {}) {
      const message = {
        ...from(name, thread),
        messageId: `m${commits}`,
        sentAtMs: NOW_MS,
        addressee,
        content: { text },
      };
      const { runId, held } = send('message.receive', message).result;
      if (held) identify({ kind: 'held-identity', person: `chat:${name}` }, name);
      if (runId) identify({ kind: 'identity', runId }, name);
      return runId;
    },
    begin: (runId, step) =>
      send('step.begin', {
        runId,
        attempt: 1,
        stepId: 's',
        readOnly: true,
        idempotent: true,
        sensitive: false,
        ...step,
      }),
  };
}

test('a retried message is not taken for the answer to a question', () => {
  const it = coordinator();
  const failed = it.say('ann', 'yes, delete it');
  it.send('attempt.end', { runId: failed, attempt: 1, ending: { kind: 'failed', error: 'Down.', permanent: true } });
  const asking = it.say('ann', 'book a room');
  it.begin(asking, { kind: 'question', name: 'question', input: 'Which?' });
  expect(it.send('run.retry', { caller: OPERATOR, runId: failed })).toMatchObject({ refused: 'conflict', events: [] });
  it.say('ann', 'The blue one');
  expect(it.status(it.send('run.retry', { caller: OPERATOR, runId: failed }).result.runId)).toBe('queued');
});

test('a reply under any part of a scheduled post reaches its agent', () => {
  const it = coordinator();
  const job = { jobId: 'j', source: { kind: 'automation', id: 'j' }, agentId: 'birch', as: OPERATOR };
  const { runId } = it.send('job.start', { job, content: { task: 'Report.' } }).result;
  const later = { deliveryId: 'post_1', runId, place: ROOM };
  it.take({ kind: 'event', from: 'outbox', event: { type: 'part.sent', partId: 'post_1.1', messageId: 'p', later } });
  expect(it.status(it.say('bob', 'Why?', { thread: 'p', addressee: 'unstated' }))).toBe('running');
});

test('a call with invalid arguments fails at once, and is not put to an approver', () => {
  const it = coordinator();
  const call = { kind: 'tool', name: 'refund', input: {} };
  expect(it.begin(it.say('ann', 'one', { thread: 'a' }), call).result).toEqual({ verdict: 'wait' });
  const { result, events } = it.begin(it.say('ann', 'two', { thread: 'b' }), { ...call, mistake: 'No order.' });
  expect(result).toEqual({ verdict: 'settled', status: 'failed', reason: 'No order.' });
  expect(events.map(({ type }) => type)).toEqual(['step.started', 'step.finished']);
});

test.each([
  [
    'the Stop button stops every agent',
    (it) => it.send('chat.stop', it.from('ann')),
    ['cancelled', 'cancelled', 'cancelled'],
  ],
  [
    '"stop" stops the agents that answer its sender',
    (it) => it.say('bob', 'stop'),
    ['running', 'cancelled', 'cancelled'],
  ],
  ['"stop" after a handle stops that agent', (it) => it.say('ann', 'birch stop'), ['running', 'running', 'cancelled']],
])('in a thread with several at work, %s', (_name, stop, statuses) => {
  const it = coordinator();
  const runIds = ['closed', 'atlas', 'birch'].map((handle) => it.say('ann', `${handle} work`));
  stop(it);
  expect(runIds.map(it.status)).toEqual(statuses);
});

test("a remote agent's run that is cancelled between attempts is offered once more, and again if that is lost", () => {
  const it = coordinator();
  const runId = it.say('ann', 'far work');
  const end = (attempt, ending) => it.send('attempt.end', { runId, attempt, ending }).events.map(({ type }) => type);
  it.begin(runId, { kind: 'step', name: 'remote.message' });
  end(1, { kind: 'lost' });
  expect(it.send('run.cancel', { caller: OPERATOR, runId }).events.at(-1).type).toBe('farewell.started');
  expect(it.begin(runId, { kind: 'step', name: 'remote.message', attempt: 2 }).refused).toBe('stale_attempt');
  const failed = { kind: 'failed', error: 'Over.', permanent: true };
  expect([end(1, failed), end(2, { kind: 'lost' }), end(3, failed)]).toEqual([
    [],
    ['farewell.started'],
    ['farewell.ended'],
  ]);
  expect(it.status(runId)).toBe('cancelled');
});
