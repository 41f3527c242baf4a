import { z } from 'zod';
import { type Interaction, readInteraction } from './interactions.ts';
import { Message } from './wire.ts';

export type Format = 'classic' | 'add-on' | 'push';

/** One thing that a payload tells us. */
export type News =
  | { kind: 'interaction'; interaction: Interaction }
  /** From a subscription or a listing: it says little of its sender, and nothing of its space. */
  | { kind: 'overheard'; message: Message }
  | { kind: 'lapse'; subscription: string }
  | { kind: 'nothing'; reason: string };

const Published = z.object({ data: z.string().default(''), attributes: z.record(z.string(), z.string()).default({}) });
const Created = z.object({ message: Message });
const Batch = z.object({ messages: z.array(z.unknown()).min(1) });
const Lifecycle = z.object({ subscription: z.object({ name: z.string().min(1).max(400) }) });

const nothing = (reason: string): News => ({ kind: 'nothing', reason });

export function formatOf(payload: unknown): Format {
  const { chat, type, message } = (payload ?? {}) as Record<string, unknown>;
  if (chat !== undefined) return 'add-on';
  if (typeof type === 'string') return 'classic';
  return message === undefined ? 'add-on' : 'push';
}

/** Reads an HTTP body of any format. There is always some news, if only the reason why there is none. */
export function readPayload(payload: unknown): News[] {
  return formatOf(payload) === 'push' ? readPublished((payload as { message: unknown }).message) : [readEvent(payload)];
}

/** Reads a Pub/Sub message, pushed or pulled: an interaction, or what a subscription heard. */
export function readPublished(published: unknown): News[] {
  let [data, type]: [unknown, string | undefined] = [undefined, undefined];
  try {
    const message = Published.parse(published);
    [data, type] = [JSON.parse(Buffer.from(message.data, 'base64').toString()), message.attributes['ce-type']];
  } catch {
    return [nothing('It is a Pub/Sub message that holds no JSON.')];
  }
  switch (type) {
    case undefined:
      return [readEvent(data)];
    case 'google.workspace.chat.message.v1.created':
      return [readCreated(data)];
    case 'google.workspace.chat.message.v1.batchCreated':
      return Batch.safeParse(data).data?.messages.map(readCreated) ?? [nothing('It is a batch with no messages.')];
    case 'google.workspace.events.subscription.v1.suspended':
    case 'google.workspace.events.subscription.v1.expired': {
      const subscription = Lifecycle.safeParse(data).data?.subscription.name;
      return [subscription ? { kind: 'lapse', subscription } : nothing('It names no subscription.')];
    }
    default:
      return [nothing(`It is a ${type} event.`)];
  }
}

function readEvent(payload: unknown): News {
  const interaction = readInteraction(payload);
  return interaction ? { kind: 'interaction', interaction } : nothing('It is not a Google Chat event.');
}

function readCreated(data: unknown): News {
  const message = Created.safeParse(data).data?.message;
  return message ? { kind: 'overheard', message } : nothing('It holds no usable message.');
}
