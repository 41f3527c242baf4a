import { setTimeout as sleep } from 'node:timers/promises';
import type { Task } from '@a2a-js/sdk';
import { messageOf, OnedoorError } from '@onedoor/contracts';
import { OUTCOME_UNKNOWN, outcomeUnknown } from '../faults.ts';
import { type Connection, faultOfCall } from './connection.ts';
import { isUnderWay, type TaskView } from './task-view.ts';

const FIRST_PAUSE_MS = 100;
const MAX_PAUSE_MS = 2000;
/** Time for an agent to restart. */
const PATIENCE_MS = 20_000;

export interface FollowedTask {
  connection: Connection;
  taskId: string;
  signal: AbortSignal;
}

/** Until the task settles: by its stream where it has one, and otherwise by polling. */
export async function followTask(followed: FollowedTask, view: TaskView): Promise<void> {
  const applyTask = (value: Task): void => view.apply({ payload: { $case: 'task', value } });
  for (let pauseMs = FIRST_PAUSE_MS; ; pauseMs = Math.min(2 * pauseMs, MAX_PAUSE_MS)) {
    applyTask(await readTaskPatiently(followed));
    if (view.isSettled) return;
    await subscribe(followed, view);
    if (view.isSettled) break;
    await sleep(pauseMs, undefined, { signal: followed.signal });
  }
  // Chunks can be lost or doubled between a snapshot and a stream, so the stored task has the last word.
  const stored = await readTask(followed, 0).catch(() => undefined);
  if (stored && !isUnderWay(stored.status)) applyTask(stored);
}

/** The history holds our own files, so no more of it is asked for than is needed. */
export function readTask({ connection, taskId, signal }: FollowedTask, historyLength: number): Promise<Task> {
  return connection.call(signal, (client) => client.getTask({ tenant: '', id: taskId, historyLength }, { signal }));
}

export async function readTaskPatiently(followed: FollowedTask, historyLength = 0): Promise<Task> {
  const deadlineMs = Date.now() + PATIENCE_MS;
  for (let pauseMs = FIRST_PAUSE_MS; ; pauseMs = Math.min(2 * pauseMs, MAX_PAUSE_MS)) {
    try {
      return await readTask(followed, historyLength);
    } catch (error) {
      const fault = faultOfCall(error);
      if (fault.code === 'remote.too_large') throw fault;
      const mayPass = fault.retryable || fault.code === OUTCOME_UNKNOWN;
      if (!mayPass || Date.now() > deadlineMs) {
        const cause = fault.code === 'remote.wrong_url' ? 'Task not found.' : messageOf(error);
        throw outcomeUnknown(`Cannot reattach to its task ${followed.taskId}: ${cause}`);
      }
    }
    await sleep(pauseMs, undefined, { signal: followed.signal });
  }
}

async function subscribe({ connection, taskId, signal }: FollowedTask, view: TaskView): Promise<void> {
  try {
    const [client] = await connection.open(signal);
    if (!client || !(await client.getAgentCard()).capabilities?.streaming) return;
    for await (const event of client.resubscribeTask({ tenant: '', id: taskId }, { signal })) {
      view.apply(event);
      if (view.isSettled) return;
    }
  } catch (error) {
    // For any other, the next reading of the task tells what became of it.
    if (error instanceof OnedoorError && error.code === 'remote.too_large') throw error;
  }
}
