import {
  accountOf,
  MAX_WAITING_TURNS,
  type Outcome,
  type Refusal,
  type RunFacts,
  refuse,
  type Said,
} from '@onedoor/contracts';
import { type CurrentAgent, settingsOf } from '../agents/tables.ts';
import type { Decision } from '../decision.ts';
import { describeWait, sayForRun } from '../notices.ts';
import { runsInMinuteBefore } from '../routing/rate.ts';
import { rates } from '../routing/tables.ts';
import { endApproval } from '../steps/approvals.ts';
import { approvals } from '../steps/tables.ts';
import { exhaustedBudget } from './budget.ts';
import { beginRun } from './lifecycle.ts';
import { conversations, runs } from './tables.ts';

type Stated =
  'person' | 'sender' | 'app' | 'private' | 'to' | 'addressed' | 'headless' | 'mode' | 'parent' | 'job' | 'silent';

export interface RunRequest extends Pick<RunFacts, Stated> {
  /** With none, the run has a session of its own. */
  conversation?: string;
  /** Whose limit on runs it counts towards. */
  countedAs?: string;
  sentAtMs: number;
  timeoutMs?: number;
  maxRetries?: number;
  content: Said;
}

/** The one way in for a turn, from any source. The caller has checked who is asking. */
export function requestRun(decision: Decision, current: CurrentAgent, request: RunRequest): Outcome<{ runId: string }> {
  const { agent, definition } = current;
  const { countedAs, sentAtMs, content, timeoutMs, maxRetries, ...stated } = request;
  const runId = decision.newId('run');
  const conversation = request.conversation ?? runId;
  const session = decision.get(conversations, conversation);

  const first = session?.open[0] === undefined ? undefined : decision.need(runs, session.open[0]);
  const awaited = (first?.pendingApprovals ?? []).map((approvalId) => decision.need(approvals, approvalId));
  // A job is in a person's name, but is not their answer.
  const asker = request.job ? [] : [request.person, countedAs];
  const question = awaited.find(
    ({ kind, approvers }) => kind === 'question' && approvers.some((one) => asker.includes(one)),
  );
  if (question) {
    endApproval(decision, question, { status: 'granted', person: request.person, answer: content.text });
    return { result: { runId: question.runId } };
  }

  const refusal = refusalOf(decision, current, request, session?.open.length ?? 0);
  if (refusal) return refusal;

  if (countedAs) decision.emit({ type: 'person.counted', person: countedAs, sentAtMs });
  const run: RunFacts = {
    ...stated,
    runId,
    conversation,
    agentId: agent.agentId,
    definition: current.digest,
    revision: agent.revision,
    sessionId: session?.sessionId ?? decision.newId('ses'),
    runsAs: agent.owner,
    timeoutMs: timeoutMs ?? definition.timeoutMs,
    maxRetries: maxRetries ?? definition.maxRetries,
    desk: current.desk,
    stops: current.desk ? undefined : agent.stops,
  };
  decision.emit({ type: 'run.queued', run, content });

  if (!first) beginRun(decision, runId);
  else if (awaited[0] && !first.reminded) {
    decision.emit({ type: 'run.reminded', runId: first.runId });
    sayForRun(decision, first, describeWait(awaited[0]));
  }
  return { result: { runId } };
}

function refusalOf(
  decision: Decision,
  current: CurrentAgent,
  request: RunRequest,
  openRuns: number,
): Refusal | undefined {
  const { agent, definition } = current;
  if (agent.retired) return refuse('disabled', `${agent.name} is retired.`);
  if (!current.available) {
    const fix = agent.enabled ? 'It, or its type, is no longer in the config.' : 'Its owner can enable it again.';
    return refuse('disabled', `${agent.name} is switched off. ${fix}`);
  }
  if (request.mode === 'plan' && (definition.driver.a2a || definition.driver.agui)) {
    return refuse('invalid', `${agent.name} runs elsewhere, so Onedoor cannot keep it from acting. Use mode "auto".`);
  }
  if (openRuns > MAX_WAITING_TURNS) {
    return refuse(
      'limit_reached',
      `${MAX_WAITING_TURNS} turns are already waiting in this session. Send this again once they are done.`,
    );
  }
  const perMinute = settingsOf(decision)?.runsPerPersonPerMinute ?? 0;
  if (request.countedAs && runsInMinuteBefore(decision.get(rates, request.countedAs), request.sentAtMs) >= perMinute) {
    return refuse(
      'limit_reached',
      `You have reached the limit of ${perMinute} runs a minute. Send this again in a minute.`,
    );
  }
  const exhausted = exhaustedBudget(
    decision,
    accountOf({ agentId: agent.agentId, desk: current.desk }),
    definition.limits,
  );
  return exhausted === undefined ? undefined : refuse('limit_reached', exhausted);
}
