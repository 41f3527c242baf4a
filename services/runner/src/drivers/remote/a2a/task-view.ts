import { type Artifact, type StreamResponse, type Task, TaskState, type TaskStatus } from '@a2a-js/sdk';
import { digestOfValue, OnedoorError } from '@onedoor/contracts';
import { type AnswerText, paragraphs } from '../answer-text.ts';
import { remoteCancelled, remoteFailed, remoteRefused, TASK_FAILED } from '../faults.ts';
import type { Reply } from '../remote.ts';
import { filesOf, textOf } from './parts.ts';

export interface TaskPause {
  taskId: string;
  contextId: string;
  /** Tells the request that was answered from a new one. */
  statusDigest: string;
}

const UNDER_WAY = [
  TaskState.TASK_STATE_SUBMITTED,
  TaskState.TASK_STATE_WORKING,
  TaskState.TASK_STATE_UNSPECIFIED,
  TaskState.UNRECOGNIZED,
];

export function isUnderWay(status: TaskStatus | undefined): boolean {
  return !status || UNDER_WAY.includes(status.state);
}

/** What is known of a task, from its events and its snapshots. */
export class TaskView {
  taskId = '';
  /** The latest that the agent said apart from a status or an artifact. */
  lastWords = '';
  #contextId = '';
  #status: TaskStatus | undefined;
  #message: TaskStatus['message'];
  readonly #artifacts = new Map<string, Artifact>();
  readonly #text: AnswerText;
  readonly #answered: TaskPause | undefined;

  constructor(text: AnswerText, answered: TaskPause | undefined) {
    this.#text = text;
    this.#answered = answered;
  }

  get isSettled(): boolean {
    return !isUnderWay(this.#status);
  }

  /** A task shows its old request for input until the agent has read the answer. */
  isStale({ status }: Task): boolean {
    return digestOfStatus(status) === this.#answered?.statusDigest;
  }

  apply({ payload }: StreamResponse): void {
    if (!payload) return;
    if (payload.$case === 'message') {
      this.#message = payload.value;
      if (!this.taskId) this.closeStream();
      return;
    }
    this.#contextId = payload.value.contextId || this.#contextId;
    this.taskId = (payload.$case === 'task' ? payload.value.id : payload.value.taskId) || this.taskId;
    if (payload.$case === 'statusUpdate') this.#setStatus(payload.value.status);
    else if (payload.$case === 'artifactUpdate') this.#putArtifact(payload.value.artifact, payload.value.append);
    else {
      for (const artifact of payload.value.artifacts) this.#putArtifact(artifact, false);
      if (!this.isStale(payload.value)) this.#setStatus(payload.value.status);
    }
  }

  /** A stream that ends on a message has given its answer. */
  closeStream(): void {
    if (this.#message && !this.isSettled)
      this.#status = { state: TaskState.TASK_STATE_COMPLETED, message: this.#message, timestamp: undefined };
  }

  /** Of a settled task. Throws unless it has completed, or waits for input. */
  reply(): Reply<TaskPause> {
    const { state, message = this.#message } = this.#status ?? {};
    const said = textOf(message?.parts).trim();
    if (state === TaskState.TASK_STATE_FAILED) throw remoteFailed(said, TASK_FAILED);
    if (state === TaskState.TASK_STATE_REJECTED) throw remoteRefused(said);
    if (state === TaskState.TASK_STATE_CANCELED) throw remoteCancelled();
    if (state === TaskState.TASK_STATE_AUTH_REQUIRED) {
      // Not asked of the person, since a credential that they typed would be stored.
      const fix = "The agent's owner can give it credentials in a2a.headers.";
      throw new OnedoorError('remote.needs_sign_in', `The remote agent needs a sign-in. ${fix} ${said}`.trim());
    }

    const artifacts = [...this.#artifacts.values()];
    const made = paragraphs(artifacts.map(({ parts }) => textOf(parts).trim()));
    const text = said.includes(made) ? said : paragraphs([made, made.endsWith(said) ? '' : said]);
    const files = [...artifacts.flatMap(({ parts, name }) => filesOf(parts, name)), ...filesOf(message?.parts)];
    if (state !== TaskState.TASK_STATE_INPUT_REQUIRED) return { text, files };
    const pause = { taskId: this.taskId, contextId: this.#contextId, statusDigest: digestOfStatus(this.#status) };
    return { text, files, pause };
  }

  #setStatus(status: TaskStatus | undefined): void {
    this.#status = status;
    const progress = textOf(status?.message?.parts);
    if (this.isSettled || !progress || progress === this.lastWords) return;
    this.#message = undefined;
    this.lastWords = progress;
    this.#text.showProgress(progress);
  }

  #putArtifact(artifact: Artifact | undefined, append: boolean): void {
    if (!artifact) return;
    const { artifactId, parts } = artifact;
    const earlier = append ? this.#artifacts.get(artifactId) : undefined;
    if (earlier) {
      this.#text.add(artifactId, textOf(parts));
      for (const part of parts) earlier.parts.push(part);
    } else {
      this.#text.replace(artifactId, textOf(parts));
      this.#artifacts.set(artifactId, artifact);
    }
  }
}

/** Not of the whole status, which a server may store in another form than it streams. */
function digestOfStatus(status: TaskStatus | undefined): string {
  const { state, message, timestamp } = status ?? {};
  return digestOfValue([state, message?.messageId ?? timestamp, textOf(message?.parts)]);
}
