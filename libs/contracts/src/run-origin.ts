import type { RunRow } from './coordinator-rows.ts';
import { type Caller, nameOfCaller } from './values.ts';

const API_MARK = '~api:';

/** Two callers who pick the same key must not share a session. */
export function apiConversationOf(agentId: string, holder: string, person: string, key: string): string {
  return `${agentId}${API_MARK}${JSON.stringify([holder, person, key])}`;
}

/** The conversation key with which this caller continues a run's session, if it is theirs. */
export function chatKeyOf(caller: Caller, { agentId, conversation, runsAs }: RunRow): string | undefined {
  const prefix = agentId + API_MARK;
  if (!conversation.startsWith(prefix)) return undefined;
  const [holder, , key] = JSON.parse(conversation.slice(prefix.length));
  return holder === (caller.kind === 'operator' ? runsAs : nameOfCaller(caller)) ? key : undefined;
}

/** A platform; a job's source; `agent` for delegated work; `chat` where a person follows over the API; else `api`. */
export function originOf({ to, job, parent, headless, app, conversation, agentId }: RunRow): string {
  if (to) return to.platform;
  if (job) return job.source.kind;
  if (parent) return 'agent';
  return !headless && !app && conversation.startsWith(agentId + API_MARK) ? 'chat' : 'api';
}

/** Whoever sees a chat message's run may have it answered again. Nobody writes into another's private session. */
export function mayRetry(caller: Caller, run: RunRow): boolean {
  if (run.retriedAs || run.parent || run.job || (run.status !== 'failed' && run.status !== 'cancelled')) return false;
  if (run.sender) return true;
  return !run.to && (chatKeyOf(caller, run) !== undefined || run.person === nameOfCaller(caller));
}
