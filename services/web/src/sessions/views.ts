import { type Caller, chatKeyOf, mayRetry, originOf, type RunRow } from '@onedoor/contracts';
import type { Database } from '@onedoor/db';
import { z } from 'zod';
import { RunView, viewOfRun } from '../views.ts';

const TITLE_LENGTH = 120;

export const SessionView = z.object({
  session_id: z.string(),
  agent: z.string(),
  title: z.string().describe('The start of its first message.'),
  origin: z.string().describe('A platform, "chat", "api" or "agent".'),
  asked_by: z.string(),
  status: RunView.shape.status.describe('Of its latest turn.'),
  updated_at: z.string(),
  conversation_key: z.string().nullable().describe('If you began it over the API, the key that continues it.'),
});
export type SessionView = z.infer<typeof SessionView>;

export function viewOfSession(caller: Caller, { first, latest }: { first: RunRow; latest: RunRow }): SessionView {
  return {
    session_id: latest.sessionId,
    agent: latest.agentId,
    title: (first.asked?.text ?? '').slice(0, TITLE_LENGTH).toWellFormed(),
    origin: originOf(first),
    asked_by: first.person,
    status: latest.status,
    updated_at: new Date(latest.finishedAtMs ?? latest.queuedAtMs).toISOString(),
    conversation_key: chatKeyOf(caller, latest) ?? null,
  };
}

export const TurnView = RunView.extend({
  turn: z.number(),
  message: z.string(),
  author: z.string(),
  attachments: z.array(z.string()),
  mode: z.enum(['auto', 'plan']),
  asked_at: z.string(),
  retryable: z.boolean(),
});
export type TurnView = z.infer<typeof TurnView>;

export async function viewOfTurn(db: Database, caller: Caller, run: RunRow): Promise<TurnView> {
  return {
    ...(await viewOfRun(db, run)),
    turn: run.turn,
    message: run.asked?.text ?? '',
    author: run.asked?.author ?? run.person,
    attachments: run.asked?.files?.map(({ name }) => name) ?? [],
    mode: run.mode,
    asked_at: new Date(run.queuedAtMs).toISOString(),
    retryable: mayRetry(caller, run),
  };
}
