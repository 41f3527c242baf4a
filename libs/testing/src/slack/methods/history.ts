import type { Channel } from '../channel.ts';
import { type Message, toMicroseconds } from '../message.ts';
import { HISTORY_SCOPES } from '../scopes.ts';
import type { Switches } from '../switches.ts';
import type { Range } from '../timeline.ts';
import { messageOnWire, type Wire } from '../wire-shapes.ts';
import type { Workspace } from '../workspace.ts';
import { requireMembership, visibleChannel } from './channel-access.ts';
import { type Args, flag, type Method, type Methods, Refusal, tier } from './method.ts';
import { cursorPosition, cursorTo, pageSize } from './paging.ts';

const RESTRICTED_PAGE_SIZE = 15;

const limits: Method['limits'] = (name, _args, switches) => tier(switches.restrictedHistory ? 1 : 3)(name);

export const historyMethods: Methods = {
  'conversations.history': {
    limits,
    run(args, { workspace }) {
      const channel = readableChannel(workspace, args);
      const size = sizeOf(args, 100, workspace.switches);
      const range = rangeOf(args, workspace.switches);
      range.toMicroseconds = Math.min(range.toMicroseconds, cursorPosition(args) ?? Infinity);
      const found = channel.topLevel.newest(range, size + 1);
      return respond(workspace, channel, args, found.slice(0, size), found[size]);
    },
  },

  'conversations.replies': {
    limits,
    run(args, { workspace }) {
      const channel = readableChannel(workspace, args);
      const parent = channel.messages.get(args.ts ?? '');
      if (!parent) throw new Refusal('thread_not_found');
      const size = sizeOf(args, 1000, workspace.switches);
      const range = rangeOf(args, workspace.switches);
      range.fromMicroseconds = Math.max(range.fromMicroseconds, cursorPosition(args) ?? 0);
      const found = channel.threads.get(parent.ts)?.oldest(range, size + 1) ?? [];
      // The parent heads every page, whatever the bounds.
      return respond(workspace, channel, args, [parent, ...found.slice(0, size)], found[size]);
    },
  },
};

function readableChannel(workspace: Workspace, args: Args): Channel {
  const channel = visibleChannel(workspace, args.channel, HISTORY_SCOPES);
  requireMembership(workspace, channel);
  return channel;
}

function sizeOf(args: Args, usual: number, { restrictedHistory }: Switches): number {
  return Math.min(pageSize(args, usual), restrictedHistory ? RESTRICTED_PAGE_SIZE : Infinity);
}

function rangeOf(args: Args, { readLagMs }: Switches): Range {
  const margin = flag(args.inclusive) ? 0 : 1;
  const bound = (name: 'oldest' | 'latest'): number | undefined => {
    const microseconds = toMicroseconds(args[name] ?? '');
    if (Number.isNaN(microseconds)) throw new Refusal(`invalid_ts_${name}`);
    return microseconds || undefined;
  };
  const lastVisible = readLagMs > 0 ? (Date.now() - readLagMs) * 1000 : Infinity;
  return {
    fromMicroseconds: (bound('oldest') ?? 0) + margin,
    toMicroseconds: Math.min((bound('latest') ?? Infinity) - margin, lastVisible),
  };
}

function respond(workspace: Workspace, channel: Channel, args: Args, page: Message[], next: Message | undefined): Wire {
  const withPayload = flag(args.include_all_metadata) ?? false;
  return {
    messages: page.map((message) => messageOnWire(workspace, channel, message, withPayload)),
    has_more: next !== undefined,
    ...cursorTo(next && toMicroseconds(next.ts)),
  };
}
