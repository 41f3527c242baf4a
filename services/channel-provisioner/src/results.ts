import { type FoundRoom, keyOn, type RoomFault, type RoomRow, type Rooms } from '@onedoor/contracts';
import type { Task } from './next-task.ts';
import { listRoom } from './presence.ts';
import { joinedRooms } from './presence-tables.ts';
import { type Decision, nameRoom, reconcileAgent, settleRoom } from './reconcile.ts';
import { bindings, REVIEW_KEY, reviews, rooms } from './tables.ts';

const FIRST_PAUSE_MS = { failed: 1000, refused: 5000 };
const MAX_PAUSE_MS = { failed: 10 * 60_000, refused: 6 * 3600_000 };

export type TaskOutcome = Awaited<ReturnType<Rooms[keyof Rooms]>>;

export type Result =
  | { kind: 'room'; platform: string; agentId: string; version: number; task: Task; outcome: TaskOutcome }
  | { kind: 'review'; round: number; agentIds: string[] };

export function takeResult(result: Result, decision: Decision): void {
  if (result.kind === 'review') {
    if (decision.need(reviews, REVIEW_KEY).round !== result.round) return;
    for (const agentId of result.agentIds) reconcileAgent(agentId, decision);
    decision.emit({ type: 'review.advanced', after: result.agentIds.at(-1) });
    return;
  }
  const row = decision.need(rooms, keyOn(result.platform, result.agentId));
  // The row has moved on, and its new task repeats whatever of this one is still needed.
  if (row.version === result.version) takeOutcome(row, result.task, result.outcome, decision);
}

function takeOutcome(row: RoomRow, task: Task, outcome: TaskOutcome, decision: Decision): void {
  const which = { platform: row.platform, agentId: row.agentId };
  switch (outcome.kind) {
    case 'found':
      bind(row, task, outcome, decision);
      break;
    case 'taken':
      nameRoom(row, decision);
      break;
    case 'invited':
      decision.emit({ type: 'room.invited', ...which, people: outcome.people });
      introduce(row, decision);
      if (outcome.problem) pause(row, { kind: 'refused', cause: outcome.problem }, decision);
      break;
    case 'done':
      if (task.kind === 'topic') decision.emit({ type: 'room.topic-set', ...which, topic: task.topic });
      else decision.emit({ type: 'room.lost', ...which, how: 'archived', happenedAtMs: 0 });
      break;
    case 'lost':
      // With no time of the platform's, any event about the room overrides this.
      if (row.room) decision.emit({ type: 'room.lost', ...which, how: outcome.how, happenedAtMs: 0 });
      else pause(row, { kind: 'failed', cause: `The room was ${outcome.how} while it was being made.` }, decision);
      break;
    default:
      // A workspace that keeps topics to its admins must not keep the owner out of the room.
      if (task.kind === 'topic' && outcome.kind === 'refused')
        decision.emit({ type: 'room.topic-set', ...which, topic: task.topic });
      else if (row.wish?.retired && !row.room && outcome.kind === 'refused')
        decision.emit({ type: 'room.wished', ...which });
      else pause(row, outcome, decision);
  }
}

function bind(row: RoomRow, task: Task, { room, name }: FoundRoom, decision: Decision): void {
  const { platform, agentId } = row;
  const holder = decision.get(bindings, keyOn(platform, room));
  if (!holder) {
    decision.emit({ type: 'room.bound', platform, agentId, room, name, made: task.kind === 'create' });
    // With no time of the platform's, any news of the room overrides this.
    const happenedAtMs = decision.get(joinedRooms, keyOn(platform, room))?.changedAtMs ?? 0;
    listRoom({ platform, room, name, joined: true, happenedAtMs }, decision);
    settleRoom(decision.need(rooms, keyOn(platform, agentId)), decision);
  } else if (task.kind === 'create') nameRoom(row, decision);
  else
    pause(
      row,
      { kind: 'refused', cause: `#${name} belongs to the agent ${holder.agentId}. Bind another room.` },
      decision,
    );
}

/** After the first invitations, so that there is someone to read it. */
function introduce({ platform, agentId, room, wish, introduced }: RoomRow, decision: Decision): void {
  if (introduced || !room || !wish) return;
  decision.emit({ type: 'room.introduced', platform, agentId });
  const delivery = { deliveryId: decision.newId('dlv'), to: { platform, room }, author: wish.author };
  decision.emit({ type: 'delivery.requested', ...delivery, content: { text: wish.introduction } });
}

function pause(
  { platform, agentId, failures = 0 }: RoomRow,
  fault: Exclude<RoomFault, { kind: 'lost' }>,
  decision: Decision,
): void {
  const pauseMs = Math.min(FIRST_PAUSE_MS[fault.kind] * 2 ** failures, MAX_PAUSE_MS[fault.kind]);
  decision.emit({ type: 'room.paused', platform, agentId, problem: fault.cause, untilMs: decision.nowMs + pauseMs });
}
