import { keyOn, type PresenceCommand, type RoomObservation } from '@onedoor/contracts';
import { joinedRooms, keyOfPresence, type PresenceEffect, presences } from './presence-tables.ts';
import type { Decision } from './reconcile.ts';
import { followListing } from './subscriptions.ts';

/** A socket is found deaf some seconds late, and the platform's clock is not ours. Keys make the overlap harmless. */
const OVERLAP_MS = 60_000;

type CommandOf<Type> = Extract<PresenceCommand, { type: Type }>;
export type PresenceResult = { kind: 'presence'; effect: PresenceEffect; name?: string };

export function decidePresence(command: PresenceCommand, decision: Decision): void {
  if (command.type === 'presence.resume') resume(command, decision);
  else if (command.type === 'room.list') listRoom(command, decision);
  else {
    const { beganAtMs = 0, endedAtMs } = decision.get(presences, keyOfPresence(command)) ?? {};
    // One from before the latest install is late news.
    if (endedAtMs === undefined && command.happenedAtMs >= beganAtMs)
      decision.emit({ ...command, type: 'presence.ended' });
  }
}

function resume(command: CommandOf<'presence.resume'>, decision: Decision): void {
  const { platform, workspace, atMs, deafSinceMs, installedAtMs } = command;
  const old = decision.get(presences, keyOfPresence(command));
  const isReinstalled = old?.endedAtMs !== undefined && (installedAtMs ?? 0) > old.endedAtMs;
  // A reinstall with no uninstall that we know of begins anew too, since that news may still be on its way.
  if (!old || isReinstalled || (old.endedAtMs === undefined && (installedAtMs ?? 0) > old.beganAtMs))
    decision.emit({ type: 'presence.began', platform, workspace, beganAtMs: installedAtMs ?? atMs });

  const { beganAtMs, endedAtMs, survey } = decision.need(presences, keyOfPresence(command));
  if (endedAtMs !== undefined) return;
  const gapFromMs = old && deafSinceMs !== undefined ? Math.max(deafSinceMs - OVERLAP_MS, beganAtMs) : Infinity;
  const sinceMs = Math.min(gapFromMs, survey?.missedSinceMs ?? Infinity);
  decision.emit({
    type: 'survey.started',
    platform,
    workspace,
    missedSinceMs: sinceMs < Infinity ? sinceMs : undefined,
  });
}

/** News comes in any order, so the latest by the platform's own time stands. */
export function listRoom(news: Omit<CommandOf<'room.list'>, 'type'>, decision: Decision): void {
  const { platform, room, joined, happenedAtMs } = news;
  const old = decision.get(joinedRooms, keyOn(platform, room));
  if (happenedAtMs < (old?.changedAtMs ?? 0)) return;
  const where = { platform, workspace: news.workspace ?? old?.workspace, room, happenedAtMs };
  if (joined) decision.emit({ type: 'room.joined', ...where, name: news.name ?? old?.name });
  else decision.emit({ type: 'room.left', ...where });
  followListing(news, decision);
}

/** Keeps the list of joined rooms in step with what people do to rooms. */
export function followRoomChange({ change, ...where }: RoomObservation, decision: Decision): void {
  const old = decision.get(joinedRooms, keyOn(where.platform, where.room));
  if (change.kind === 'joined' || change.kind === 'left')
    listRoom({ ...where, joined: change.kind === 'joined' }, decision);
  // The rest is told of every public room, whether we are in it or not.
  else if (!old?.joined || change.kind === 'unarchived') return;
  else if (change.kind === 'renamed') listRoom({ ...where, joined: true, name: change.name }, decision);
  else {
    listRoom({ ...where, joined: false }, decision);
    if (change.kind === 'moved') listRoom({ ...where, room: change.to, joined: true, name: old.name }, decision);
  }
}

export function takePresenceResult({ effect, name }: PresenceResult, decision: Decision): void {
  const { platform, workspace } = effect.row;
  if (effect.kind === 'name') {
    const { room, changedAtMs } = effect.row;
    const row = decision.need(joinedRooms, keyOn(platform, room));
    if (row.joined && row.name === undefined)
      listRoom({ platform, room, joined: true, name: name ?? room, happenedAtMs: changedAtMs }, decision);
  } else if (decision.need(presences, keyOfPresence(effect.row)).round === effect.row.round) {
    decision.emit({ type: effect.kind === 'survey' ? 'survey.finished' : 'presence.forgotten', platform, workspace });
  }
}
