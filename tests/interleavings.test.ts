import { fuzzing } from '@onedoor/testing/fuzzing';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { answerOf } from './support/memory-performers.ts';
import { MemoryService } from './support/memory-service.ts';
import { definitionsOf, MemorySystem, RULES } from './support/memory-system.ts';

const owner = 'ann@example.com';
const agent = { owner, module: './agent.mjs', approvals: { refund: { expires: '10m' } } };
const steps = (text) => [
  { id: 'draft', agent: { agent: 'atlas', message: text } },
  { id: 'check', approval: { approvers: owner, expires: '10m', text: '{{ ["draft"].output.status }}' } },
  { post: { to: { slack: '#general' }, text: '{{ ["check"].output.text }}' } },
];
const definitions = definitionsOf({
  limits: { concurrentRuns: 2, runsPerPersonPerMinute: 8 },
  agents: {
    atlas: { ...agent, default: true },
    bea: { ...agent, access: [owner], channel: false, listen: [{ room: 'C1', keywords: ['refund'] }] },
  },
  automations: {
    digest: { agent: 'atlas', cron: '1 8 * * *', timezone: 'UTC', task: 'Sum up', to: ['owner'], enabled: true },
  },
  workflows: {
    escalate: { owner, trigger: { message: { keywords: 'outage' } }, steps: steps('Judge') },
    report: { owner, trigger: { webhook: { secret: 'a-secret-for-the-webhook' } }, steps: steps('Report') },
  },
});

const few = fc.nat(23);
const nth = (items, index) => items[index % items.length];
const oneOf = fc.constantFrom;
const room = oneOf('C1', 'C1', 'C1', 'R-agent-atlas', 'C2');
const by = {
  place: fc.record({ platform: oneOf('slack'), room, thread: oneOf('t1', 't1', 't2', undefined) }),
  sender: oneOf('ANN', 'BOB'),
  outsider: oneOf(false),
};
const caller = oneOf({ kind: 'operator' });
const command = (to, type, fields) => fc.record({ type: oneOf(type), ...fields }).map((body) => ({ to, body }));
const message = command('coordinator', 'message.receive', {
  ...by,
  direct: oneOf(false, false, true),
  addressee: oneOf('us', 'us', 'unstated'),
  content: fc.record({ text: oneOf(...'hi,hi,hi,hi,bea hi,refund,outage,stop,reset,mute,status'.split(',')) }),
});
const change = oneOf(
  { kind: 'moved', to: 'C2' },
  { kind: 'renamed', name: 'new' },
  { kind: 'archived' },
  { kind: 'joined' },
);
const otherCommand = fc.oneof(
  command('coordinator', 'chat.click', { ...by, granted: fc.boolean(), approval: few }),
  command('coordinator', 'chat.stop', { ...by, direct: oneOf(false) }),
  command('coordinator', 'run.cancel', { caller, run: few }),
  command('coordinator', 'agent.switch', { caller, agentId: oneOf('atlas', 'bea'), enabled: oneOf(true, true, false) }),
  command('coordinator', 'room.request', { caller, agentId: oneOf('atlas') }),
  command('scheduler', 'workflow.hook', { workflowId: oneOf('report'), id: oneOf('id'), body: oneOf({}) }),
  command('channel-provisioner', 'room.observe', { platform: oneOf('slack'), room, change }),
);
const happening = fc.record({
  what: fc.oneof(
    { arbitrary: message, weight: 4 },
    { arbitrary: otherCommand, weight: 3 },
    { arbitrary: fc.record({ effect: few, luck: few }), weight: 12 },
    { arbitrary: fc.record({ waitMs: oneOf(300, 1000, 15_000, 600_000) }), weight: 2 },
  ),
  // Otherwise inputs pile up, and some are stale by the time that they are decided.
  thenDecide: oneOf('all', 'all', 'all', 'none', ...Object.keys(RULES)),
});
const stories = fc.array(happening, { minLength: 1, maxLength: 120, size: 'max' });

function play(story) {
  const system = new MemorySystem(definitions);
  const { coordinator } = system.services;
  for (const [index, { what, thenDecide }] of story.entries()) {
    if (what.waitMs) system.nowMs += what.waitMs;
    else if (what.body) {
      const approvalId = nth(coordinator.rows('approvals').reverse(), what.body.approval % 3)?.approvalId ?? 'none';
      const runId = nth(coordinator.rows('runs'), what.body.run)?.runId ?? 'none';
      const facts = { approvalId, runId, messageId: `m${index}`, sentAtMs: system.nowMs, happenedAtMs: system.nowMs };
      system.send(what.to, { key: `key ${index}`, body: { ...facts, ...what.body } });
    } else nth(system.openEffects(), what.effect)?.(what.luck);
    if (thenDecide === 'all') system.stepAll();
    else if (thenDecide !== 'none') system.step(thenDecide);
  }
  // Long enough for a question to expire.
  system.settle(30 * 3600_000);
  return system;
}

/** The same inputs again, with earlier commands repeated among them, in other batches, and across restarts. */
function disturb(name, history, upsets) {
  const service = new MemoryService(RULES[name]);
  const commands = [];
  let batch = [];
  const commit = () => {
    const entries = batch.map(({ entry }) => entry);
    const { replies } = service.decide(entries, batch[0]?.nowMs);
    expect(replies.map(({ outcome }) => outcome)).toEqual(batch.map(({ outcome }) => outcome));
    batch = [];
  };
  for (const [index, taken] of history.entries()) {
    const { repeats, next } = nth(upsets, index);
    if (taken.entry.input.kind === 'command') commands.unshift(taken);
    batch.push(
      taken,
      ...repeats.flatMap((which) => (commands.length ? { ...nth(commands, which), nowMs: taken.nowMs } : [])),
    );
    if (next || history[index + 1]?.nowMs !== taken.nowMs) commit();
    if (next === 'restart' || next === 'rebuild') service[next]();
  }
  return service;
}

const upset = fc.record({
  repeats: fc.array(fc.nat(200), { maxLength: 2 }),
  next: oneOf(undefined, undefined, undefined, undefined, 'commit', 'restart', 'restart', 'rebuild'),
});

/** The stories prove little unless they come this way. */
const HARD_PATHS = ['part.checking', 'preview.shown', 'run.parked', 'run.deferred', 'input.held', 'job.ended'];

test('in any order of events, each answer is posted once, and repeats, batches and restarts change nothing', () => {
  const reached = new Set();
  fc.assert(
    fc.property(stories, fc.array(upset, { minLength: 7, maxLength: 30 }), (story, upsets) => {
      const { services, histories, messages } = play(story);
      const shown = [...messages.values()];
      for (const { runId, status, to, finishedAtMs } of services.coordinator.rows('runs')) {
        expect(finishedAtMs, runId).toBeDefined();
        const places = shown.filter(({ text }) => text.includes(answerOf(runId))).map((one) => one.to);
        if (to) expect(places, runId).toEqual(status === 'completed' ? [to] : []);
      }
      expect(shown.filter(({ text }) => text === '…')).toEqual([]);
      expect(services.coordinator.rows('held')).toEqual([]);
      expect(services.coordinator.rows('loads').filter(({ running }) => running !== 0)).toEqual([]);
      expect(services.scheduler.rows('executions').filter(({ status }) => status === 'running')).toEqual([]);

      for (const [name, service] of Object.entries(services)) {
        for (const json of service.events) reached.add(JSON.parse(json).type);
        const disturbed = disturb(name, histories[name], upsets);
        expect(disturbed.events).toEqual(service.events);
        expect(disturbed.snapshot()).toEqual(service.snapshot());
      }
    }),
    fuzzing(20),
  );
  expect([...reached]).toEqual(expect.arrayContaining(HARD_PATHS));
});
