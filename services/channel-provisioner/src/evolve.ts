import { keyOn, type ProvisionerEvent, type RoomRow } from '@onedoor/contracts';
import type { Evolvers, Rows } from '@onedoor/log';
import { presenceEvolvers } from './presence-tables.ts';
import { subscriptionEvolvers } from './subscriptions.ts';
import { bindings, knownAgents, plans, REVIEW_KEY, reviews, roomNames, rooms } from './tables.ts';

interface Which {
  platform: string;
  agentId: string;
}

const HEALTHY = { problem: undefined, failures: undefined, pausedUntilMs: undefined };

function changeRoom(rows: Rows, { platform, agentId }: Which, change: (row: RoomRow) => Partial<RoomRow>): void {
  const key = keyOn(platform, agentId);
  const row = rows.get(rooms, key) ?? { platform, agentId, version: 0 };
  rows.put(rooms, key, { ...row, ...change(row), version: row.version + 1 });
}

function reserve(rows: Rows, { platform, agentId }: Which, name: string): void {
  rows.put(roomNames, keyOn(platform, name), { agentId });
}

export const evolvers: Evolvers<ProvisionerEvent> = {
  ...presenceEvolvers,
  ...subscriptionEvolvers,
  'plan.noted': ({ key, plan }, rows) => rows.put(plans, key, plan),
  'agent.noted': ({ agent }, rows) => rows.put(knownAgents, agent.agentId, agent),
  'review.started': ({ platforms }, rows) =>
    rows.put(reviews, REVIEW_KEY, { platforms, round: (rows.get(reviews, REVIEW_KEY)?.round ?? 0) + 1, after: '' }),
  'review.advanced': ({ after }, rows) => rows.patch(reviews, REVIEW_KEY, { after }),

  // A new wish may be the fix, so it ends a pause.
  'room.wished': (event, rows) => changeRoom(rows, event, () => ({ wish: event.wish, ...HEALTHY })),
  'room.named'(event, rows) {
    changeRoom(rows, event, () => ({ name: event.name }));
    reserve(rows, event, event.name);
  },
  'room.bound'(event, rows) {
    const { platform, agentId, room, name, made } = event;
    changeRoom(rows, event, ({ wish }) => ({
      room,
      name,
      made,
      boundFor: made ? undefined : wish?.existing,
      ...HEALTHY,
    }));
    rows.put(bindings, keyOn(platform, room), { agentId });
  },
  'room.unbound'({ platform, agentId, room }, rows) {
    const { wish, version } = rows.need(rooms, keyOn(platform, agentId));
    rows.put(rooms, keyOn(platform, agentId), { platform, agentId, wish, version: version + 1 });
    rows.delete(bindings, keyOn(platform, room));
  },
  'room.moved'({ platform, room, to }, rows) {
    const binding = rows.get(bindings, keyOn(platform, room));
    if (!binding) return;
    rows.delete(bindings, keyOn(platform, room));
    rows.put(bindings, keyOn(platform, to), binding);
    // A call that was made with the old id may have taken the room for deleted.
    changeRoom(rows, { platform, ...binding }, () => ({ room: to, lost: undefined }));
  },

  'room.topic-set': (event, rows) => changeRoom(rows, event, () => ({ topic: event.topic, ...HEALTHY })),
  'room.invited': (event, rows) =>
    changeRoom(rows, event, ({ invited = [] }) => ({ invited: [...invited, ...event.people], problem: undefined })),
  'room.introduced': (event, rows) => changeRoom(rows, event, () => ({ introduced: true })),
  'room.paused': (event, rows) =>
    changeRoom(rows, event, ({ failures = 0 }) => ({
      problem: event.problem,
      pausedUntilMs: event.untilMs,
      failures: failures + 1,
    })),
  'room.resumed': (event, rows) => changeRoom(rows, event, () => ({ pausedUntilMs: undefined })),
  'room.renamed'(event, rows) {
    changeRoom(rows, event, () => ({ name: event.name, renamedAtMs: event.happenedAtMs }));
    reserve(rows, event, event.name);
  },
  'room.lost': (event, rows) =>
    changeRoom(rows, event, () => ({ lost: event.how, lostAtMs: event.happenedAtMs, ...HEALTHY })),
  // The outbox takes it from here.
  'delivery.requested': () => {},
};
