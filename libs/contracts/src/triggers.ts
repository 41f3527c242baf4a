import { z } from 'zod';
import type { Definition } from './definition.ts';
import { event } from './event.ts';
import { MessageFilter } from './message-filter.ts';
import { Caller, Handle, Id } from './values.ts';

/** What makes an agent answer in a chat. */
export const Triggers = z.object({
  /** Whether a mention or a direct message reaches it. */
  mention: z.boolean(),
  listen: z.array(MessageFilter).max(100),
});
export type Triggers = z.infer<typeof Triggers>;

/** Null goes back to the file, and what is absent stays as it is. */
export const OverrideTriggers = z.object({
  type: z.literal('triggers.override'),
  caller: Caller,
  agentId: Id,
  mention: Triggers.shape.mention.nullish(),
  listen: Triggers.shape.listen.nullish(),
});

export const TriggersOverridden = event('triggers.overridden', {
  agentId: Handle,
  overrides: Triggers.partial(),
  person: Id,
});

export function triggersInFile(definition: Definition | undefined): Triggers {
  return { mention: true, listen: definition?.listen ?? [] };
}

/** What a person chose stands over the file. Routing reads the triggers nowhere else. */
export function triggersOf({
  agent,
  definition,
}: {
  agent: { overrides?: Partial<Triggers> };
  definition: Definition | undefined;
}): Triggers {
  const { mention, listen } = triggersInFile(definition);
  return { mention: agent.overrides?.mention ?? mention, listen: agent.overrides?.listen ?? listen };
}
