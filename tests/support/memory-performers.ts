import { Email } from '@onedoor/contracts';

// Stand-ins for the runners and the platforms, for a `MemorySystem`. `luck` picks what happens, and 0 is the best.

const pick = (luck, ...choices) => choices[luck % choices.length];

export const answerOf = (runId) => `The answer of ${runId}.`;

function attempt({ runId, attempt: number }, luck, system) {
  const report = (type, more) => system.send('coordinator', { body: { type, runId, attempt: number, ...more } });
  const end = (ending) => report('attempt.end', { ending });
  const answer = (more = '') => end({ kind: 'answered', response: answerOf(runId) + more });
  const takeStep = (kind) => {
    const step = {
      stepId: kind,
      kind,
      name: 'refund',
      readOnly: false,
      idempotent: false,
      sensitive: true,
      input: 'x',
    };
    const body = { type: 'step.begin', runId, attempt: number, ...step };
    system.send('coordinator', { key: `${runId}/${number}`, body }, ({ result }) => {
      if (result?.verdict === 'wait') return end({ kind: 'parked', spentMs: 1 });
      report('step.finish', { stepId: kind, failed: false, output: 'done' });
      answer();
    });
  };
  const linger = () => {
    report('attempt.linger');
    return 'goes on';
  };
  return pick(
    luck,
    answer,
    () => answer(' And more.'.repeat(45)),
    () => end({ kind: 'failed', error: 'It broke.', permanent: false }),
    () => end({ kind: 'lost' }),
    () => takeStep('tool'),
    () => takeStep('question'),
    linger,
    linger,
  )();
}

function coordinator(effect, luck, system) {
  if (effect.kind === 'attempt') return attempt(effect.run, luck, system);
  const emailOf = (id) => Email.safeParse(`${id}@example.com`).data;
  const identity = (id) => (luck === 1 ? { known: false } : { known: true, email: emailOf(id) });
  const report = (result) => system.report('coordinator', result);
  if (effect.kind === 'identify')
    return report({ kind: 'identity', runId: effect.run.runId, answer: identity(effect.run.sender.id) });
  if (effect.kind === 'identify-held') {
    const { platform, id } = effect.question;
    return report({ kind: 'held-identity', person: `${platform}:${id}`, answer: identity(id) });
  }
  const { agentId, stops } = effect;
  const stopped = system.services.coordinator
    .rows('runs')
    .filter((run) => run.agentId === agentId && run.stops < stops && !run.finishedAtMs);
  return report({ kind: 'stopped-runs', agentId, stops, runIds: stopped.map(({ runId }) => runId) });
}

/** A call to the chat. Where its outcome is in doubt, it may or may not have happened. */
function call(messages, { id, status, to, text, replaces, removes }, luck) {
  const [found] = [...messages].find(([, message]) => message.id === id) ?? [];
  const sent = (messageId) => ({ kind: 'sent', messageId });
  const faults = [{ kind: 'not-sent' }, { kind: 'rate-limited', retryAfterMs: 1000 }, { kind: 'unknown' }];
  if (status === 'checking') return pick(luck, found ? sent(found) : faults[0], faults[1], faults[2]);

  const messageId = replaces ?? (found ? `${id} again` : id);
  const doubts = [{ kind: 'unknown' }, { kind: 'inherited' }];
  const outcome = pick(luck, sent(messageId), ...doubts, ...faults, { kind: 'inherited' });
  if (outcome.kind !== 'sent' && !doubts.includes(outcome)) return outcome;
  if (removes) messages.delete(messageId);
  else messages.set(messageId, { id, to, text });
  return outcome;
}

function outbox({ part, preview }, luck, system) {
  const outcomeOf = (post) => ({ cause: 'A fault.', ...call(system.messages, post, luck) });
  if (part) {
    const { partId, tries } = part;
    system.report('outbox', { partId, tries, outcome: outcomeOf({ ...part, id: partId }) });
  } else if (['watching', 'opening', 'checking'].includes(preview?.status)) {
    const { previewId, tries, status } = preview;
    const outcome = status === 'watching' ? { kind: 'ready' } : outcomeOf({ ...preview, id: previewId, text: '…' });
    system.report('outbox', { previewId, tries, outcome });
  }
}

function scheduler({ kind, errandId, command, job, post }, luck, system) {
  const report = (result) => system.report('scheduler', { kind, ...result });
  if (kind === 'locate')
    return report({ postId: post.postId, ...pick(luck, { room: 'C1' }, { cause: 'No such room.' }) });
  if (kind === 'errand')
    return system.send('coordinator', { key: errandId, body: command }, () => report({ errandId }));
  const { jobId } = job.request;
  const body = { type: 'job.start', job: job.request, content: job.work };
  return system.send('coordinator', { key: `job:${jobId}`, body }, (outcome) => report({ jobId, outcome }));
}

function provisioner(effect, luck, system) {
  const { kind, row, task } = effect;
  const report = (result) => system.report('channel-provisioner', { kind, ...result });
  if (kind === 'subscription') {
    const kept = {
      name: `subscriptions/${row.room}`,
      keptAtMs: system.nowMs,
      expiresAtMs: system.nowMs + 4 * 3600_000,
    };
    return report({ row, kept: row.task === 'keep' ? kept : undefined });
  }
  if (kind === 'review') {
    const agentIds = system.services['channel-provisioner'].rows('provisioner_agents').map(({ agentId }) => agentId);
    return report({ round: effect.round, agentIds: agentIds.filter((agentId) => agentId > effect.after).sort() });
  }
  if (kind !== 'room') return report({ kind: 'presence', effect, name: 'general' });
  const outcomes = {
    create: { kind: 'found', room: `R-${task.name}`, name: task.name },
    invite: { kind: 'invited', people: task.people },
  };
  const outcome = pick(luck, outcomes[task.kind] ?? { kind: 'done' }, { kind: 'failed', cause: 'A fault.' });
  return report({ platform: row.platform, agentId: row.agentId, version: row.version, task, outcome });
}

/** Each gives 'goes on' if its effect is not over. */
export const PERFORMERS = { coordinator, outbox, scheduler, 'channel-provisioner': provisioner };
