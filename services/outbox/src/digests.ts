import {
  beforeSilence,
  type CoordinatorEvent,
  type DigestRow,
  MAX_DIGEST_STEPS,
  type Mailing,
  type OutboxEvent,
  type Recorded,
} from '@onedoor/contracts';
import type { Evolvers } from '@onedoor/log';
import { advance } from './advance.ts';
import type { Decision, Policy } from './policy.ts';
import { digests, mailing } from './tables.ts';

const ONLY_ROW = 'mailing';
const MAX_ASKED_LENGTH = 2000;

export const MAILED_EVENTS = ['run.queued', 'run.admitted', 'step.started', 'step.finished', 'run.finished'] as const;

type RunEvent<Type = (typeof MAILED_EVENTS)[number]> = Recorded<Extract<CoordinatorEvent, { type: Type }>>;
export type MailedEvent = RunEvent;

export function startMailing(sinceMs: number, decision: Decision): undefined {
  if (!decision.get(mailing, ONLY_ROW)) decision.emit({ type: 'mailing.started', sinceMs });
}

export function followRun(event: MailedEvent, decision: Decision, policy: Policy): void {
  if (!policy.mailing) return;
  if (event.type === 'run.queued') {
    begin(event, decision, policy.mailing);
    return;
  }
  const { runId } = event;
  const digest = decision.get(digests, runId);
  if (!digest) return;
  if (event.type === 'run.finished') finish(event, digest, decision, policy, policy.mailing);
  else if (event.type === 'run.admitted') decision.emit({ type: 'digest.identified', runId, person: event.person });
  else if (event.type === 'step.finished') {
    decision.emit({ type: 'digest.stepped', runId, stepId: event.stepId, status: event.status });
  } else {
    const label = event.kind === event.name ? event.kind : `${event.kind} ${event.name}`;
    decision.emit({ type: 'digest.stepped', runId, stepId: event.stepId, label, status: 'unfinished' });
  }
}

function begin({ run, content, atMs }: RunEvent<'run.queued'>, decision: Decision, settings: Mailing): void {
  // After a crash, events from before mailing was turned on can be read again.
  if (run.silent || atMs < (decision.get(mailing, ONLY_ROW) ?? settings).sinceMs) return;
  const { runId, agentId, person } = run;
  const withheld = run.private && !settings.showsPrivate;
  const text = content?.text ?? '';
  const asked = text.length > MAX_ASKED_LENGTH ? `${text.slice(0, MAX_ASKED_LENGTH)}…` : text;
  decision.emit({
    type: 'digest.begun',
    run: { runId, agentId, person, withheld },
    queuedAtMs: atMs,
    content: withheld ? undefined : { asked },
  });
}

function finish(
  { runId, status, content, atMs }: RunEvent<'run.finished'>,
  digest: DigestRow,
  decision: Decision,
  policy: Policy,
  { notify, to, compose }: Mailing,
): void {
  decision.emit({ type: 'digest.closed', runId });
  if (notify === 'failed' && status !== 'failed') return;
  if (beforeSilence(content?.response ?? '') !== undefined) return;
  const { response, error } = (digest.withheld ? undefined : content) ?? {};
  const { subject, text } = compose({ ...digest, status, finishedAtMs: atMs, response, error });
  const delivery = { deliveryId: `digest-${runId}`, runId, to, requestedAtMs: atMs, parts: 1 };
  decision.emit({ type: 'delivery.accepted', ...delivery, content: { texts: [text], subject } });
  advance(to, decision, policy);
}

export const digestEvolvers = {
  'mailing.started': ({ sinceMs }, rows) => rows.put(mailing, ONLY_ROW, { sinceMs }),
  'mailing.stopped': (_event, rows) => rows.delete(mailing, ONLY_ROW),
  'digest.begun': ({ run, queuedAtMs, content }, rows) =>
    rows.put(digests, run.runId, { ...run, queuedAtMs, asked: content?.asked, steps: [] }),
  'digest.identified': ({ runId, person }, rows) => rows.patch(digests, runId, { person }),
  'digest.stepped'({ runId, stepId, label = '', status }, rows) {
    const before = rows.need(digests, runId).steps;
    const steps = before.some((step) => step.stepId === stepId)
      ? before.map((step) => (step.stepId === stepId ? { ...step, status } : step))
      : [...before, { stepId, label, status }].slice(0, MAX_DIGEST_STEPS);
    rows.patch(digests, runId, { steps });
  },
  'digest.closed': ({ runId }, rows) => rows.delete(digests, runId),
} satisfies Partial<Evolvers<OutboxEvent>>;
