import { z } from 'zod';
import { storeMessage } from './channel.ts';
import { parseJson } from './parse-json.ts';
import type { Workspace } from './workspace.ts';

const ts = z.string().regex(/^\d+\.\d+$/);
const envelopeSchema = z.object({
  is_ext_shared_channel: z.boolean().optional(),
  event: z.object({
    type: z.string(),
    channel: z.string(),
    channel_type: z.enum(['channel', 'group', 'im', 'mpim']).optional().catch(undefined),
    hidden: z.boolean().optional(),
    ts: ts.optional(),
    thread_ts: ts.optional(),
    subtype: z.string().optional(),
    text: z.string().catch(''),
    user: z.string().optional(),
    bot_id: z.string().optional(),
  }),
});

/** Makes the channel, sender and message of a payload exist, so that the app can answer it. Ignores any other body. */
export function learnFromPayload(workspace: Workspace, body: string): void {
  const envelope = envelopeSchema.safeParse(parseJson(body)).data;
  if (!envelope) return;
  const { type, channel_type: kind, hidden, ts, thread_ts, ...fields } = envelope.event;
  const id = fields.channel;
  const channel =
    workspace.channels.get(id) ?? workspace.addChannel({ id, kind, shared: envelope.is_ext_shared_channel });
  if (fields.user !== undefined) workspace.meet(channel, fields.user);

  const isNewMessage = (type === 'message' || type === 'app_mention') && !hidden;
  if (!isNewMessage || ts === undefined || channel.messages.has(ts)) return;
  const parentTs = thread_ts === ts ? undefined : thread_ts;
  if (parentTs !== undefined && !channel.messages.has(parentTs)) {
    storeMessage(channel, { channel: id, ts: parentTs, text: '', user: fields.user });
  }
  storeMessage(channel, { ...fields, ts, thread_ts: parentTs });
}
