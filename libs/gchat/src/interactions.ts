import { z } from 'zod';
import { Message, Space, Thread, User } from './wire.ts';

const Parameters = z.object({ parameters: z.record(z.string(), z.string().catch('')).optional() });
const Body = z.object({
  space: Space.optional(),
  message: Message.optional(),
  thread: Thread.optional(),
  appCommandMetadata: z.object({}).optional(),
});
const Actor = z.object({ user: User.optional(), eventTime: z.string().max(50).optional() });

const Classic = z.object({ type: z.string(), ...Body.shape, ...Actor.shape, common: Parameters.optional() });
const AddOn = z.object({
  chat: Actor.extend({ space: Space.optional() }).loose(),
  commonEventObject: Parameters.optional(),
});

/** The classic name of each of an add-on's events. */
const ADD_ON_TYPES: Record<string, string> = {
  messagePayload: 'MESSAGE',
  addedToSpacePayload: 'ADDED_TO_SPACE',
  removedFromSpacePayload: 'REMOVED_FROM_SPACE',
  buttonClickedPayload: 'CARD_CLICKED',
  appCommandPayload: 'APP_COMMAND',
};

/** Something that a person did to the app. It keeps none of the tokens that the payload holds. */
export type Interaction = z.infer<typeof Classic>;

/** Reads either format into the classic one. */
export function readInteraction(payload: unknown): Interaction | undefined {
  if (typeof payload !== 'object' || payload === null) return undefined;
  if (!('chat' in payload)) return Classic.safeParse(payload).data;
  const event = AddOn.safeParse(payload).data;
  if (!event) return undefined;
  const { chat, commonEventObject: common } = event;
  const key = Object.keys(chat).find((name) => name.endsWith('Payload')) ?? 'nameless';
  const body = Body.safeParse(chat[key] ?? {}).data;
  const { user, eventTime } = chat;
  return body && { ...body, type: ADD_ON_TYPES[key] ?? key, space: body.space ?? chat.space, user, eventTime, common };
}
