import { keyOn } from '@onedoor/contracts';
import type { SliceEvolvers } from '../decision.ts';
import { runs } from '../runs/tables.ts';
import { withRunAt } from './rate.ts';
import { chains, held, idOfSender, people, rates, routes, threads } from './tables.ts';

export const routingEvolvers = {
  // The reason is kept in the log, and in the command's outcome.
  'input.ignored': () => {},
  'person.identified': ({ person, email, validUntilMs, content }, rows) =>
    rows.put(people, person, { email, name: content?.name, validUntilMs }),
  'person.counted': ({ person, sentAtMs }, rows) =>
    rows.put(rates, person, withRunAt(rows.get(rates, person), sentAtMs)),
  'thread.joined'({ thread, agentId, bound, person, others }, rows) {
    const { starter = person, crowded } = rows.get(threads, thread) ?? {};
    rows.put(threads, thread, { agentId, bound, others, starter, crowded: crowded || starter !== person || undefined });
  },
  'thread.muted': ({ thread }, rows) => rows.patch(threads, thread, { muted: true }),
  'chain.changed': ({ thread, depth }, rows) =>
    depth > 0 ? rows.put(chains, thread, { depth }) : rows.delete(chains, thread),
  'input.held'({ place: { platform, workspace }, sender: id, content, atMs, trace }, rows) {
    const { inputs = [], sinceMs = atMs } = rows.get(held, idOfSender(platform, id)) ?? {};
    const question = { platform, workspace, id };
    rows.put(held, idOfSender(platform, id), {
      question,
      sinceMs,
      inputs: content ? [...inputs, { ...content.input, trace }] : inputs,
    });
  },
  'input.released': ({ person }, rows) => rows.delete(held, person),
  'run.briefed': ({ runId, content }, rows) => rows.patch(runs, runId, { earlier: content?.earlier }),
  'route.named'({ platform, room, name }, rows) {
    const key = keyOn(platform, room);
    rows.put(routes, key, { ...rows.get(routes, key), name });
  },
  'route.changed'({ platform, room, agentId }, rows) {
    const key = keyOn(platform, room);
    rows.put(routes, key, { ...rows.get(routes, key), agentId });
  },
  // The old id keeps its route, for a message that was sent just before the change.
  'route.moved'({ platform, room, to }, rows) {
    const { agentId, name, firstId = room } = rows.get(routes, keyOn(platform, room)) ?? {};
    rows.put(routes, keyOn(platform, to), { agentId, name, firstId });
  },
} satisfies SliceEvolvers;
