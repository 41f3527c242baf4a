import type { SliceEvolvers } from '../decision.ts';
import { withRunAt } from './rate.ts';
import { people, rates, threads } from './tables.ts';

export const routingEvolvers = {
  // The reason is kept in the log, and in the command's outcome.
  'input.ignored': () => {},
  'person.identified': ({ person, email, validUntilMs, content }, rows) =>
    rows.put(people, person, { email, name: content?.name, validUntilMs }),
  'person.counted': ({ person, sentAtMs }, rows) =>
    rows.put(rates, person, withRunAt(rows.get(rates, person), sentAtMs)),
  'thread.joined'({ thread, agentId, person }, rows) {
    const { starter = person, crowded } = rows.get(threads, thread) ?? {};
    rows.put(threads, thread, { agentId, starter, crowded: crowded || starter !== person || undefined });
  },
} satisfies SliceEvolvers;
