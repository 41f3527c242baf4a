import { type JoinedRoomRow, keyOn, type PresenceEvent, type PresenceRow } from '@onedoor/contracts';
import type { Evolvers, Table } from '@onedoor/log';

export type PresenceEffect = { kind: 'survey' | 'forget'; row: PresenceRow } | { kind: 'name'; row: JoinedRoomRow };

export function keyOfPresence({ platform, workspace = '' }: { platform: string; workspace?: string }): string {
  return keyOn(platform, workspace);
}

export const presences: Table<PresenceRow, PresenceEffect> = {
  name: 'presences',
  effect: (row) =>
    row.forgetting || row.survey
      ? { id: String(row.round), kind: row.forgetting ? 'forget' : 'survey', row }
      : undefined,
};

/** By platform and room. A room that we left keeps its row, so that a late event cannot bring it back. */
export const joinedRooms: Table<JoinedRoomRow, PresenceEffect> = {
  name: 'joined_rooms',
  columns: ({ platform, joined, name }) => ({ platform, name: joined ? (name ?? '') : null }),
  effect: (row) =>
    row.joined && row.name === undefined ? { id: String(row.changedAtMs), kind: 'name', row } : undefined,
};

export const presenceEvolvers: Evolvers<PresenceEvent> = {
  'presence.began'({ platform, workspace, beganAtMs }, rows) {
    const key = keyOfPresence({ platform, workspace });
    rows.put(presences, key, { platform, workspace, beganAtMs, round: rows.get(presences, key)?.round ?? 0 });
  },
  'presence.ended'({ platform, workspace, happenedAtMs }, rows) {
    const key = keyOfPresence({ platform, workspace });
    const { beganAtMs = 0, round = 0 } = rows.get(presences, key) ?? {};
    rows.put(presences, key, {
      platform,
      workspace,
      beganAtMs,
      round: round + 1,
      endedAtMs: happenedAtMs,
      forgetting: true,
    });
  },
  'presence.forgotten': (event, rows) => rows.patch(presences, keyOfPresence(event), { forgetting: undefined }),
  'survey.started'(event, rows) {
    const { round } = rows.need(presences, keyOfPresence(event));
    rows.patch(presences, keyOfPresence(event), { round: round + 1, survey: { missedSinceMs: event.missedSinceMs } });
  },
  'survey.finished': (event, rows) => rows.patch(presences, keyOfPresence(event), { survey: undefined }),
  'room.joined': ({ platform, workspace, room, name, happenedAtMs: changedAtMs }, rows) =>
    rows.put(joinedRooms, keyOn(platform, room), { platform, workspace, room, name, joined: true, changedAtMs }),
  'room.left': ({ platform, workspace, room, happenedAtMs: changedAtMs }, rows) =>
    rows.put(joinedRooms, keyOn(platform, room), { platform, workspace, room, joined: false, changedAtMs }),
};
