import type { Command, CoordinatorCommand, Place } from '@onedoor/contracts';
import { z } from 'zod';
import { SLACK, SlackId, Timestamp } from './ids.ts';

const GRANTS: Record<string, boolean> = { 'onedoor.approve': true, 'onedoor.deny': false };

const Click = z.object({
  user: z.object({ id: SlackId, team_id: SlackId.optional() }),
  team: z.object({ id: SlackId }).nullish(),
  container: z.object({ channel_id: SlackId, message_ts: Timestamp, thread_ts: Timestamp.optional() }),
  actions: z.tuple([z.object({ action_id: z.string(), value: SlackId, action_ts: Timestamp })], z.unknown()),
});

const SlashCommand = z.object({
  user_id: SlackId,
  team_id: SlackId.optional(),
  channel_id: SlackId,
  trigger_id: z.string().min(1).max(200),
  text: z.string().default(''),
});

const Stop = z.object({ channel: SlackId, thread_ts: Timestamp, user: SlackId });

type Keyed = Command<CoordinatorCommand> & { key: string };

/** Undefined for a button that is not ours. */
export function commandOfClick(payload: unknown): Keyed | undefined {
  const click = Click.safeParse(payload).data;
  if (!click || !Object.hasOwn(GRANTS, click.actions[0].action_id)) return undefined;
  const { user, team, container, actions } = click;
  const [{ action_id: action, value: approvalId, action_ts: clickedAt }] = actions;
  const { channel_id: room, message_ts: card, thread_ts: thread } = container;
  return {
    key: `${SLACK}:click:${room}:${card}:${action}:${user.id}:${clickedAt}`,
    body: {
      type: 'chat.click',
      place: { platform: SLACK, workspace: team?.id, room, thread },
      sender: user.id,
      outsider: user.team_id !== team?.id,
      approvalId,
      granted: GRANTS[action] === true,
    },
  };
}

export function commandOfSlash(fields: unknown): Keyed | undefined {
  const slash = SlashCommand.safeParse(fields).data;
  if (!slash) return undefined;
  return {
    key: `${SLACK}:command:${slash.trigger_id}`,
    body: {
      type: 'chat.enquire',
      place: { platform: SLACK, workspace: slash.team_id, room: slash.channel_id },
      sender: slash.user_id,
      // Slack offers an app's commands only to the workspace that installed it.
      outsider: false,
      topic: slash.text.trim().slice(0, 200),
    },
  };
}

/** The event does not name the sender's team, so in a shared channel they count as an outsider. */
export function bodyOfStop(
  event: unknown,
  workspace: Place['workspace'],
  shared: boolean,
): CoordinatorCommand | undefined {
  const stop = Stop.safeParse(event).data;
  if (!stop) return undefined;
  const place = { platform: SLACK, workspace, room: stop.channel, thread: stop.thread_ts };
  return { type: 'chat.stop', place, sender: stop.user, outsider: shared, direct: stop.channel.startsWith('D') };
}
