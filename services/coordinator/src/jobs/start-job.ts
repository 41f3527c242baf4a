import {
  type Caller,
  type CommandOf,
  type JobRequest,
  nameOfCaller,
  type Outcome,
  PLAYBOOK_OPENING,
  type Refusal,
  type RunRow,
  refuse,
} from '@onedoor/contracts';
import { isNamed, isOpenTo, mayRun } from '../agents/access.ts';
import { noSuchAgent } from '../agents/manage.ts';
import { type CurrentAgent, definitions, deskOf, findAgent } from '../agents/tables.ts';
import type { Decision } from '../decision.ts';
import { findPlaybook } from '../notes/notes.ts';
import { requestRun } from '../runs/request-run.ts';
import { runs } from '../runs/tables.ts';

interface Rights extends Pick<RunRow, 'person' | 'sender' | 'app'> {
  current: CurrentAgent;
  /** The run in which it was asked for. */
  origin?: RunRow;
}

/** A run for the scheduler. Access is checked for each one, so that it ends when its author's does. */
export function startJob({ job, content }: CommandOf<'job.start'>, decision: Decision): Outcome {
  const rights = rightsOf(job, decision);
  if ('refused' in rights) return rights;
  const { current, origin, person, sender, app } = rights;
  const { jobId, source, agentId, conversationKey, silent, timeoutMs, maxRetries, mode = 'auto' } = job;
  const isPrivate = job.private ?? false;

  const steps = content.playbook && findPlaybook(decision, agentId, content.playbook, isPrivate ? person : undefined);
  if (content.playbook && !steps)
    return refuse(
      'invalid',
      `It has no playbook "${content.playbook}". Ask it to save one of that name, for everyone.`,
    );
  const text = [steps && `${PLAYBOOK_OPENING} "${content.playbook}":\n\n${steps}`, content.task].filter(Boolean);

  const where =
    job.resumes && origin
      ? { conversation: origin.conversation, to: origin.to, headless: false }
      : { conversation: conversationKey && `${agentId}~${source.kind}:${conversationKey}`, headless: true };
  return requestRun(decision, current, {
    // A run that is in no chat needs its sender only to keep an outsider from the agent's delegates.
    sender: job.resumes || sender?.outsider ? sender : undefined,
    ...{ ...where, person, app, silent, mode, timeoutMs, maxRetries },
    job: { jobId, source },
    private: isPrivate,
    addressed: true,
    sentAtMs: decision.nowMs,
    content: { text: text.join('\n\n'), author: source.kind },
  });
}

function rightsOf({ agentId, as }: JobRequest, decision: Decision): Rights | Refusal {
  const agent = findAgent(decision, agentId);
  const origin = as.kind === 'asker' ? decision.get(runs, as.runId) : undefined;
  if (!agent) return noSuchAgent(agentId);
  const lost = (person: string): Refusal => refuse('forbidden', `${person} may not use ${agent.agent.name} any more.`);

  if (as.kind !== 'asker') {
    if (!mayRun(as, agent)) return lost(nameOfCaller(as));
    const person = as.kind === 'operator' ? agent.agent.owner : nameOfCaller(as);
    return { current: agent, person, app: as.kind === 'app' ? as.name : undefined };
  }
  if (origin?.agentId !== agentId) return lost('Its author');
  const current = origin.desk ? deskOf(agent) : agent;
  const { person, sender, app } = origin;
  const allowed = sender
    ? isOpenTo(current, sender) || isNamed(current, person)
    : mayRun(callerOf(origin, current, decision), current);
  return allowed ? { current, origin, person, sender, app } : lost(person);
}

/** Who asked for a run outside a chat. */
function callerOf({ person, app, definition: digest }: RunRow, { agent }: CurrentAgent, decision: Decision): Caller {
  if (app) return { kind: 'app', name: app, types: [agent.agentType ?? ''] };
  // Someone whom the agent did not name can only have reached it as a member of the workspace.
  const definition = decision.need(definitions, digest);
  const member = definition.access === 'workspace' && !isNamed({ agent, definition }, person);
  return { kind: 'person', email: person, member };
}
