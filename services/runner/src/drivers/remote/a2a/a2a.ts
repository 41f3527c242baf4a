import { Role, type SendMessageRequest, type StreamResponse } from '@a2a-js/sdk';
import type { Client } from '@a2a-js/sdk/client';
import type { RemoteSettings } from '@onedoor/contracts';
import type { Driver, Execution } from '../../../worker/execution.ts';
import { AnswerText } from '../answer-text.ts';
import { Conversation } from '../conversation.ts';
import { OUTCOME_UNKNOWN, outcomeUnknown } from '../faults.ts';
import { RemoteHttp } from '../http.ts';
import { type Question, type Remote, type Reply, type Sending, uuidOf } from '../remote.ts';
import { Connection, faultOfCall } from './connection.ts';
import { type FollowedTask, followTask, readTask, readTaskPatiently } from './follow-task.ts';
import { textOf, userMessage } from './parts.ts';
import { type TaskPause, TaskView } from './task-view.ts';

/** A stream's first event may echo the files that we sent, and the client reads no event over 4 MB. */
const MAX_STREAMED_FILE_BYTES = 2 * 1024 * 1024;

export function a2aDriver(settings: RemoteSettings): Driver {
  return (execution) => new Conversation(execution, new A2aRemote(execution, settings), settings.idempotent).answer();
}

class A2aRemote implements Remote<TaskPause> {
  readonly #execution: Execution;
  readonly #signal: AbortSignal;
  readonly #connection: Connection;

  constructor(execution: Execution, settings: RemoteSettings) {
    this.#execution = execution;
    this.#signal = execution.context.signal;
    this.#connection = new Connection(new RemoteHttp('a2a', settings));
  }

  prepare(): Promise<unknown> {
    return this.#connection.open(this.#signal);
  }

  async send(sending: Sending<TaskPause>): Promise<Reply<TaskPause>> {
    const view = this.#viewFor(sending);
    const events = this.#eventsOf(sending);
    let taken = false;
    try {
      while (!view.isSettled) {
        const next = await events.next();
        if (next.done) {
          view.closeStream();
          break;
        }
        try {
          view.apply(next.value);
        } finally {
          if (!taken && view.taskId) await sending.recordTask(view.taskId);
          taken = view.taskId !== '';
        }
      }
    } catch (error) {
      const fault = faultOfCall(error);
      const canFollow = taken || (fault.code === OUTCOME_UNKNOWN && sending.resumes);
      if (this.#signal.aborted || fault.code === 'remote.too_large' || !canFollow) throw fault;
    } finally {
      await events.return();
    }

    const taskId = view.taskId || sending.resumes?.pause.taskId;
    if (view.isSettled) return this.#replyOf(view);
    if (!taskId) throw outcomeUnknown('Its reply ended with neither a task nor a message.');
    return this.reattach(sending, { taskId, taken }, view);
  }

  async reattach(
    sending: Sending<TaskPause>,
    { taskId, taken }: { taskId: string; taken: boolean },
    view = this.#viewFor(sending),
  ): Promise<Reply<TaskPause>> {
    if (!taken) {
      const task = await readTaskPatiently(this.#followed(taskId), 1);
      if (view.isStale(task) && !task.history.some(({ messageId }) => messageId === sending.id))
        throw outcomeUnknown(`Its task ${taskId} shows no sign of the answer.`);
    }
    await followTask(this.#followed(taskId), view);
    return this.#replyOf(view);
  }

  /** The question is the text of the reply. */
  questionsOf(): Question[] {
    return [{ text: '', read: (answer) => answer }];
  }

  async cancel({ taskId }: { taskId?: string }, signal: AbortSignal): Promise<void> {
    if (!taskId) return;
    const request = { tenant: '', id: taskId, metadata: undefined };
    await this.#connection.call(signal, (client) => client.cancelTask(request, { signal }));
  }

  async *#eventsOf({ id: messageId, resumes }: Sending<TaskPause>): AsyncGenerator<StreamResponse, void> {
    const { job } = this.#execution;
    const signal = this.#signal;
    const attachments = resumes ? [] : job.attachments;
    const contextId = resumes?.pause.contextId || uuidOf(job.run.sessionId);
    const ids = { messageId, contextId, taskId: resumes?.pause.taskId };
    const message = userMessage(ids, resumes ? String(resumes.answers[0]) : job.text, attachments);
    const isLight = attachments.reduce((sum, { bytes }) => sum + bytes.length, 0) <= MAX_STREAMED_FILE_BYTES;

    async function* eventsFrom(client: Client): AsyncGenerator<StreamResponse, void> {
      const streams = isLight && !!(await client.getAgentCard()).capabilities?.streaming;
      // Without a stream we ask for the task at once, and poll: a call that blocks would give nothing to reattach to.
      const configuration = {
        acceptedOutputModes: [],
        taskPushNotificationConfig: undefined,
        historyLength: 0,
        returnImmediately: !streams,
      };
      const request: SendMessageRequest = { tenant: '', message, configuration, metadata: undefined };
      if (streams) return yield* client.sendMessageStream(request, { signal });
      const value = await client.sendMessage(request, { signal });
      yield { payload: 'messageId' in value ? { $case: 'message', value } : { $case: 'task', value } };
    }

    const { first, rest } = await this.#connection.call(signal, async (client) => {
      const events = eventsFrom(client);
      return { first: await events.next(), rest: events };
    });
    try {
      if (!first.done) yield first.value;
      yield* rest;
    } finally {
      await rest.return();
    }
  }

  /** Some agents leave their answer only in a status on the way, or in the task's history. */
  async #replyOf(view: TaskView): Promise<Reply<TaskPause>> {
    const reply = view.reply();
    if (reply.text || reply.files.length > 0 || !view.taskId) return reply;
    const last = (await readTask(this.#followed(view.taskId), 1).catch(() => undefined))?.history.at(-1);
    return { ...reply, text: last?.role === Role.ROLE_AGENT ? textOf(last.parts).trim() : view.lastWords };
  }

  #viewFor({ resumes }: Sending<TaskPause>): TaskView {
    return new TaskView(new AnswerText(this.#execution), resumes?.pause);
  }

  #followed(taskId: string): FollowedTask {
    return { connection: this.#connection, taskId, signal: this.#signal };
  }
}
