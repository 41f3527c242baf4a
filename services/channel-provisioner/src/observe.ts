import { keyOn, type RoomObservation, type RoomRow } from '@onedoor/contracts';
import type { Decision } from './reconcile.ts';
import { bindings, rooms } from './tables.ts';

/** Follows what people do to rooms. Events come in any order, so the latest by the platform's own time stands. */
export function observeRoom({ platform, room, happenedAtMs, change }: RoomObservation, decision: Decision): void {
  if (change.kind === 'moved') {
    decision.emit({ type: 'room.moved', platform, room, to: change.to });
    return;
  }
  const agentId = decision.get(bindings, keyOn(platform, room))?.agentId;
  if (agentId === undefined) return;
  const row = decision.need(rooms, keyOn(platform, agentId));
  if (change.kind === 'renamed') {
    if (happenedAtMs >= (row.renamedAtMs ?? 0))
      decision.emit({ type: 'room.renamed', platform, agentId, name: change.name, happenedAtMs });
    return;
  }
  const how = lossAfter(row.lost, change.kind);
  if (how !== row.lost && happenedAtMs >= (row.lostAtMs ?? 0))
    decision.emit({ type: 'room.lost', platform, agentId, how, happenedAtMs });
}

function lossAfter(
  lost: RoomRow['lost'],
  change: 'archived' | 'unarchived' | 'deleted' | 'left' | 'joined',
): RoomRow['lost'] {
  if (change === 'unarchived' || change === 'joined') return undefined;
  // Archiving removes the bot too, which is not news.
  return change === 'left' ? (lost ?? change) : change;
}
