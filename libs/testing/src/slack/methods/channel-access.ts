import type { Channel, ChannelKind } from '../channel.ts';
import type { Workspace } from '../workspace.ts';
import { Refusal, requireScope } from './method.ts';

export function visibleChannel(workspace: Workspace, id = '', scopes?: Record<ChannelKind, string>): Channel {
  const channel = workspace.channels.get(id);
  if (!channel) throw new Refusal('channel_not_found');
  if (!workspace.isVisible(channel)) throw new Refusal(workspace.switches.hiddenChannelError);
  if (scopes) requireScope(workspace, scopes[channel.kind]);
  return channel;
}

export function requireMembership(workspace: Workspace, channel: Channel): void {
  if (!workspace.hasBot(channel)) throw new Refusal('not_in_channel');
}

export function requireUnarchived(channel: Channel): void {
  if (channel.archived) throw new Refusal('is_archived');
}
