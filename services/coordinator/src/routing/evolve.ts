import type { SliceEvolvers } from '../decision.ts';
import { withRunAt } from './rate.ts';
import { keyOfRoute, people, rates, routes, threads } from './tables.ts';

export const routingEvolvers = {
  // The reason is kept in the log, and in the command's outcome.
  'input.ignored': () => {},
  'person.identified': ({ person, email, validUntilMs, content }, rows) =>
    rows.put(people, person, { email, name: content?.name, validUntilMs }),
  'person.counted': ({ person, sentAtMs }, rows) =>
    rows.put(rates, person, withRunAt(rows.get(rates, person), sentAtMs)),
  'thread.joined'({ thread, agentId, bound, person }, rows) {
    const { starter = person, crowded } = rows.get(threads, thread) ?? {};
    rows.put(threads, thread, { agentId, bound, starter, crowded: crowded || starter !== person || undefined });
  },
  'route.changed'({ platform, room, agentId }, rows) {
    const key = keyOfRoute(platform, room);
    rows.put(routes, key, { ...rows.get(routes, key), agentId });
  },
  // The old id keeps its route, for a message that was sent just before the change.
  'route.moved'({ platform, room, to }, rows) {
    const { agentId, firstId = room } = rows.get(routes, keyOfRoute(platform, room)) ?? {};
    rows.put(routes, keyOfRoute(platform, to), { agentId, firstId });
  },
} satisfies SliceEvolvers;
