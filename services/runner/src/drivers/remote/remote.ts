import type { RunContext } from '@onedoor/agent';
import { v5 } from 'uuid';

export type RemoteFile = Parameters<RunContext['artifact']>[0];

/** What a remote agent that waits for input needs in order to go on. It is recorded, so it is JSON. */
export interface Waiting {
  taskId?: string;
}

export interface Reply<Pause> {
  text: string;
  files: RemoteFile[];
  pause?: Pause;
}

export interface Question {
  text: string;
  /** Undefined if the agent could not use this answer. */
  read(answer: string): unknown;
}

/** The person's message, or their answers to a pause. */
export interface Sending<Pause> {
  /** The same when it is sent again in doubt, so that the agent can tell. */
  id: string;
  resumes?: { pause: Pause; answers: unknown[] };
  /** Call it as soon as the agent has taken the message into a task. */
  recordTask(taskId: string): Promise<void>;
}

/** A protocol. Its faults are those of faults.ts. */
export interface Remote<Pause extends Waiting> {
  /** What can be done before anything is sent, so that a crash in it leaves no doubt. */
  prepare?(): Promise<unknown>;
  send(sending: Sending<Pause>): Promise<Reply<Pause>>;
  /** `taken`: the task is known to have the message. */
  reattach?(sending: Sending<Pause>, task: { taskId: string; taken: boolean }): Promise<Reply<Pause>>;
  questionsOf(pause: Pause): Question[];
  cancel(open: { taskId?: string; pause?: Pause }, signal: AbortSignal): Promise<unknown>;
}

/** Many servers take nothing but a UUID as the id of a thread or a message. */
export function uuidOf(...names: (string | number)[]): string {
  return v5(`onedoor:${names.join('/')}`, v5.URL);
}
