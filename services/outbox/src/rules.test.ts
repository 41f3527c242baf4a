import { Draft, decideBatch } from '@onedoor/log';
import { expect, test } from 'vitest';
import { outboxRules } from './rules.ts';
import { parts } from './tables.ts';

const to = { platform: 'chat', room: 'R', thread: 'T' };
const mailingSince = (sinceMs) => ({
  notify: 'all',
  sinceMs,
  to,
  compose: ({ runId }) => ({ subject: runId, text: runId }),
});

/** Each input gives the events that it caused. The policy can be changed between them, as by a restart. */
function startOutbox(mailing) {
  const policy = { maxAgeMs: () => 1000, limits: {}, mailing };
  const draft = new Draft(() => null);
  const take = (input) => {
    const { eventsAsJson, failure } = decideBatch(outboxRules(policy), [{ input }], { id: 'c', nowMs: 0 }, draft);
    if (failure) throw failure.error;
    return eventsAsJson.map((json) => JSON.parse(json));
  };
  const hear = (type, fields) => take({ kind: 'event', event: { type, atMs: 0, ...fields } });
  return {
    policy,
    take,
    hear,
    part: (partId) => draft.get(parts, partId),
    report: (result) => take({ kind: 'result', result }),
    mails(runId, atMs, facts) {
      hear('run.queued', { atMs, run: { runId, agentId: 'atlas', person: 'ann', private: false, ...facts } });
      return hear('run.finished', { atMs, runId, status: 'failed' }).some(({ type }) => type === 'part.sending');
    },
  };
}

test('runs are mailed across a restart, but not those from a time when mailing was off', () => {
  const { policy, take, report, mails } = startOutbox(mailingSince(10));
  take({ kind: 'command', command: { type: 'mailing.start', sinceMs: 10 } });
  policy.mailing = mailingSince(30);
  expect([mails('before', 5), mails('while down', 20)]).toEqual([false, true]);
  report({ partId: 'digest-while down.0', tries: 1, outcome: { kind: 'sent', messageId: 'M' } });
  report({ mailing: false });
  policy.mailing = mailingSince(50);
  expect([mails('while off', 40), mails('check', 60, { silent: true }), mails('after', 60)]).toEqual([
    false,
    false,
    true,
  ]);
});

test('a card that is still being posted when its approval ends is updated as soon as it is there', () => {
  const { hear, report, part } = startOutbox();
  hear('delivery.requested', {
    deliveryId: 'D',
    runId: 'run',
    to,
    card: { approvalId: 'A' },
    content: { text: 'May I?' },
  });
  hear('approval.ended', { approvalId: 'A', status: 'expired' });
  const events = report({ partId: 'D.0', tries: 1, outcome: { kind: 'sent', messageId: 'M', room: 'DM' } });
  expect(events[0].first).toEqual({ deliveryId: 'D', runId: 'run', place: { ...to, room: 'DM' } });
  expect(part(events.at(-1).partId)).toMatchObject({
    status: 'sending',
    replaces: 'M',
    text: 'May I?',
    card: { outcome: expect.stringContaining('Expired') },
  });
});

test('a preview does not overtake an earlier reply, nor open beside another', () => {
  const { hear, report } = startOutbox();
  const ready = (previewId, thread) => {
    hear('preview.requested', { previewId, runId: 'run', to: { ...to, thread }, reader: { id: 'U', outsider: false } });
    return report({ previewId, tries: 0, outcome: { kind: 'ready' } })[0].type;
  };
  hear('delivery.requested', { deliveryId: 'D', to, content: { text: 'Earlier' } });
  expect([ready('P1', 'T'), ready('P2', 'U'), ready('P3', 'U')]).toEqual([
    'preview.forgone',
    'preview.opening',
    'preview.forgone',
  ]);
});
