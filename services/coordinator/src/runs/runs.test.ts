import { Draft, decideBatch } from '@onedoor/log';
import { expect, test } from 'vitest';
import { coordinatorRules } from '../rules.ts';
import { runs } from './tables.ts';

const NOW_MS = 1_800_000_000_000;
const limits = { toolCallsPerRun: 5, repeatedCalls: 5, concurrentRuns: 1000, tokensPerDay: 1000 };
const definition = {
  driver: { baseDir: '/', module: 'a.mjs' },
  access: 'workspace',
  timeoutMs: 1000,
  maxRetries: 0,
  limits,
  approvals: {},
  delegates: [],
};

/** A coordinator with one agent, and rows that live in memory. */
function coordinator(runsPerPersonPerMinute = 1000) {
  const rows = new Draft(() => null);
  let commits = 0;
  const take = (input) => {
    const entry = { envelope: { replyTo: 'test' }, input };
    const { failure, replies, eventsAsJson } = decideBatch(
      coordinatorRules,
      [entry],
      { id: `c${commits++}`, nowMs: NOW_MS },
      rows,
    );
    if (failure) throw failure.error;
    return { ...replies[0].outcome, events: eventsAsJson.map((json) => JSON.parse(json)) };
  };
  const send = (command) => take({ kind: 'command', command: coordinatorRules.commands.parse(command) });
  const settings = { admins: [], runsPerPersonPerMinute, defaultAgent: 'a', platforms: [] };
  send({
    type: 'config.apply',
    dryRun: false,
    definitions: { settings, types: {}, agents: { a: { name: 'A', owner: 'ann@example.com', definition } } },
  });

  const say = (sentAtMs, { sender = 'U1', thread = undefined } = {}) =>
    send({
      type: 'message.receive',
      ...{ place: { platform: 'chat', room: 'C1', thread }, messageId: `m${commits}`, sentAtMs, sender },
      ...{ outsider: false, direct: false, addressee: 'us', content: { text: 'hello' } },
    });
  const start = () =>
    send({
      type: 'run.start',
      caller: { kind: 'operator' },
      mode: 'auto',
      headless: true,
      maxRetries: 0,
      sentAtMs: NOW_MS,
      content: { text: 'hello' },
    }).result.runId;
  const end = (runId, attempt, ending) => send({ type: 'attempt.end', runId, attempt, ending });
  return {
    say,
    start,
    end,
    run: (runId) => rows.need(runs, runId),
    retry: (key) => take({ kind: 'due', table: runs.name, key }),
  };
}

test('a person is refused, privately, past their runs for the minute, and nobody else is', () => {
  const { say } = coordinator(3);
  // Across the turn of a minute.
  const outcomes = [58, 59, 60, 61].map((seconds) => say(NOW_MS + seconds * 1000));
  expect(outcomes.map(({ refused }) => refused)).toEqual([undefined, undefined, undefined, 'limit_reached']);
  expect(outcomes[3].events).toMatchObject([
    { to: { onlyFor: 'U1' }, content: { text: expect.stringContaining('3 runs a minute') } },
  ]);
  expect(say(NOW_MS + 61_000, { sender: 'U2' }).refused).toBeUndefined();
  expect(say(NOW_MS + 118_000).refused).toBeUndefined();
});

test("a backlog that arrives at once, in any order, is counted by each message's own time", () => {
  const { say } = coordinator(3);
  const everyHalfMinute = Array.from({ length: 300 }, (_, index) => NOW_MS - ((index * 7) % 300) * 30_000);
  expect(everyHalfMinute.filter((sentAtMs) => say(sentAtMs).refused)).toEqual([]);
});

test('100 turns may wait behind the first in a session, and the next is refused', () => {
  const { say } = coordinator();
  const outcomes = Array.from({ length: 102 }, () => say(NOW_MS, { thread: 't' }));
  expect(outcomes.findIndex(({ refused }) => refused)).toBe(101);
  expect(outcomes[101].message).toContain('100 turns');
});

test('a result that was stored first wins over a loss, and one from an older attempt is discarded', () => {
  const { start, end, run, retry } = coordinator();
  const [won, lost] = [start(), start()];
  end(won, 1, { kind: 'answered', response: 'in time' });
  expect(end(won, 1, { kind: 'lost' }).events).toEqual([]);

  end(lost, 1, { kind: 'lost' });
  retry(lost);
  expect(end(lost, 1, { kind: 'answered', response: 'late' }).events).toEqual([]);
  end(lost, 2, { kind: 'answered', response: 'again' });
  expect([run(won), run(lost)]).toMatchObject([{ response: 'in time' }, { response: 'again', retries: 0 }]);
});

test('losses back off with jitter, use up no retry, and end the run in the end', () => {
  const { start, end, run, retry } = coordinator();
  const waitsOf = (runId) => {
    const waits = [];
    while (run(runId).status === 'running') {
      end(runId, run(runId).attempt, { kind: 'lost' });
      if (run(runId).retryAtMs) waits.push(run(runId).retryAtMs - NOW_MS);
      retry(runId);
    }
    return waits;
  };
  const runId = start();
  const waits = waitsOf(runId);
  expect([waits.length, run(runId).status, run(runId).error]).toEqual([19, 'failed', 'Its runner was lost 20 times.']);
  expect(waits[0]).toBeLessThan(waits[4]);
  expect(waitsOf(start())).not.toEqual(waits);
});
