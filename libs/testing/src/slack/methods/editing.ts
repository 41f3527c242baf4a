import { removeMessage } from '../channel.ts';
import type { Message } from '../message.ts';
import { messageOnWire } from '../wire-shapes.ts';
import type { Workspace } from '../workspace.ts';
import { visibleChannel } from './channel-access.ts';
import { type Args, type Methods, Refusal, tier } from './method.ts';
import { readContent, readMetadata } from './post-content.ts';

const MAX_EDITED_TEXT_LENGTH = 4000;

export const editingMethods: Methods = {
  'chat.update': {
    scope: 'chat:write',
    acceptsJson: true,
    limits: tier(3),
    run(args, { workspace }) {
      const message = ownMessage(workspace, args, 'cant_update_message');
      if (isStreaming(workspace, message)) throw new Refusal('streaming_state_conflict');
      if ((args.text?.length ?? 0) > MAX_EDITED_TEXT_LENGTH) throw new Refusal('msg_too_long');
      const metadata = args.metadata ? readMetadata(args.metadata, workspace.switches) : message.metadata;
      Object.assign(message, { blocks: undefined, tasks: undefined }, readContent(args, workspace.switches), {
        metadata,
      });
      const channel = visibleChannel(workspace, args.channel);
      return { channel: channel.id, ts: message.ts, message: messageOnWire(workspace, channel, message, true) };
    },
  },

  'chat.delete': {
    scope: 'chat:write',
    acceptsJson: true,
    limits: tier(3),
    run(args, { workspace }) {
      const message = ownMessage(workspace, args, 'cant_delete_message');
      if (isStreaming(workspace, message)) throw new Refusal('streaming_state_conflict');
      if (message.username && !workspace.switches.deletesCustomNamePosts) throw new Refusal('cant_delete_message');
      removeMessage(visibleChannel(workspace, args.channel), message);
      return { channel: args.channel, ts: args.ts };
    },
  },
};

export function isStreaming({ switches }: Workspace, message: Message): boolean {
  const isOver = Date.now() - Number(message.ts) * 1000 >= switches.streamLifetimeMs;
  if (message.streaming_state && isOver) message.streaming_state = 'completed';
  return message.streaming_state === 'in_progress';
}

export function ownMessage(workspace: Workspace, args: Args, notOurs: string): Message {
  const message = visibleChannel(workspace, args.channel).messages.get(args.ts ?? '');
  if (!message) throw new Refusal('message_not_found');
  if (message.bot_id !== workspace.identity.botId) throw new Refusal(notOurs);
  return message;
}
