import { answerToEnquiry, type CoordinatorCommand, ignored, messageOf } from '@onedoor/contracts';
import type { Door, Log } from '@onedoor/log';
import { escapeText, type Installations, translatePayload, workspaceOf } from '@onedoor/slack';

/** Slack gives a slash command 3 s in all. */
const ANSWER_WAIT_MS = 2000;

export interface Intake {
  log: Log;
  door: Door;
  /** Undefined when the config holds the one token. */
  installations(): Installations | undefined;
  /** A payload could not be stored, and Slack may give up on it. */
  onFault(): void;
}

/** `answer` goes back with the acknowledgement. A payload with a `fault` must not be acknowledged. */
export type Taken = { answer?: object } | { fault: string };

/** The one way in for events, clicks and slash commands, over HTTP and Socket Mode. */
export async function takePayload({ log, door, installations, onFault }: Intake, payload: unknown): Promise<Taken> {
  const closed = door.closedBecause();
  if (closed) return { fault: `Cannot store the event: ${closed}.` };
  try {
    const admitted = (await installations()?.has(workspaceOf(payload) ?? '')) ?? true;
    const { to, command } = admitted
      ? translatePayload(payload, Date.now())
      : ignored(undefined, 'It is from no workspace that an admin approved.');
    await log.commands.store(to, command);
    const { key, body } = command;
    return key && body.type === 'chat.enquire' ? { answer: await answerOf(log, { key, body }) } : {};
  } catch (error) {
    onFault();
    return { fault: messageOf(error) };
  }
}

/** It goes back with the acknowledgement, since a slash command can come from a room that the bot is not in. */
async function answerOf(log: Log, command: { key: string; body: CoordinatorCommand }): Promise<object> {
  const outcome = await log.commands
    .submit<{ text: string }>('coordinator', command, AbortSignal.timeout(ANSWER_WAIT_MS))
    .catch(() => undefined);
  return { response_type: 'ephemeral', text: escapeText(answerToEnquiry(outcome)) };
}
