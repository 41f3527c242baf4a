import { z } from 'zod';
import { isDirect } from '../channel.ts';
import type { Message } from '../message.ts';
import { publishPost } from '../message-actions.ts';
import { parseJson } from '../parse-json.ts';
import type { Workspace } from '../workspace.ts';
import { visibleChannel } from './channel-access.ts';
import { destination, draftOf } from './chat.ts';
import { isStreaming, ownMessage } from './editing.ts';
import { type Args, type Methods, Refusal, tier } from './method.ts';
import { readMetadata } from './post-content.ts';

const Label = z.string().max(256);
const Chunks = z.array(
  z.discriminatedUnion('type', [
    z.object({ type: z.literal('markdown_text'), text: z.string().max(12_000) }),
    z.object({
      type: z.literal('task_update'),
      id: Label,
      title: Label,
      status: z.enum(['pending', 'in_progress', 'complete', 'error']),
    }),
  ]),
);

const writing = { scope: 'chat:write', acceptsJson: true } as const;

export const streamingMethods: Methods = {
  'chat.startStream': {
    ...writing,
    limits: tier(2),
    run(args, world) {
      const { workspace } = world;
      const channel = destination(workspace, args.channel);
      if (!workspace.switches.streams) throw new Refusal('channel_type_not_supported');
      if (!args.thread_ts) throw new Refusal('invalid_arguments');
      if (!isDirect(channel)) {
        if (!args.recipient_user_id) throw new Refusal('missing_recipient_user_id');
        if (args.recipient_team_id !== workspace.teamOf(args.recipient_user_id))
          throw new Refusal('missing_recipient_team_id');
      }
      const draft = draftOf(workspace, channel, args, { format: 'markdown', text: '' });
      const message: Message = { ...draft, ts: workspace.nextTs(), streaming_state: 'in_progress' };
      addChunks(workspace, message, args);
      publishPost(world, channel, message);
      return { channel: channel.id, ts: message.ts };
    },
  },

  'chat.appendStream': {
    ...writing,
    limits: tier(4),
    run(args, { workspace }) {
      addChunks(workspace, openStream(workspace, args), args);
      return { channel: args.channel, ts: args.ts };
    },
  },

  'chat.stopStream': {
    ...writing,
    limits: tier(2),
    run(args, { workspace }) {
      const message = openStream(workspace, args);
      const metadata = args.metadata ? readMetadata(args.metadata, workspace.switches) : undefined;
      addChunks(workspace, message, args);
      Object.assign(message, { metadata, streaming_state: 'completed' });
      return { channel: args.channel, ts: args.ts };
    },
  },

  'assistant.threads.setStatus': {
    ...writing,
    limits: (name) => [{ key: name, perMinute: 600 }],
    run({ channel_id: id, thread_ts: ts = '' }, { workspace }) {
      if (!visibleChannel(workspace, id).messages.has(ts)) throw new Refusal('invalid_thread_ts');
      return {};
    },
  },
};

function openStream(workspace: Workspace, args: Args): Message {
  const message = ownMessage(workspace, args, 'message_not_owned_by_app');
  if (!isStreaming(workspace, message)) throw new Refusal('message_not_in_streaming_state');
  return message;
}

/** Only the mode that Slack's own helper uses is simulated. */
function addChunks({ switches }: Workspace, message: Message, args: Args): void {
  if (args.markdown_text) throw new Refusal('streaming_mode_mismatch');
  const chunks = Chunks.safeParse(parseJson(args.chunks ?? '[]')).data;
  if (!chunks) throw new Refusal('invalid_chunks');
  const text = message.text + chunks.map((chunk) => ('text' in chunk ? chunk.text : '')).join('');
  if (Buffer.byteLength(text) > switches.streamLimitBytes) throw new Refusal('msg_too_long');
  message.text = text;
  for (const chunk of chunks) {
    if ('id' in chunk) message.tasks = { ...message.tasks, [chunk.id]: { title: chunk.title, status: chunk.status } };
  }
}
