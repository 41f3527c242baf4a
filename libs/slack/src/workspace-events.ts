import type { PresenceCommand } from '@onedoor/contracts';
import { z } from 'zod';
import { SLACK, SlackId, Timestamp, timeMsOf } from './ids.ts';

const Team = z.object({ team_id: SlackId.nullish() });
const Named = Team.extend({
  authorizations: z.array(Team).optional(),
  team: z.object({ id: SlackId }).nullish(),
});

/** The installation that a payload came through. In a shared channel an event's own team can be the other side's. */
export function workspaceOf(payload: unknown): string | undefined {
  const named = Named.safeParse(payload).data;
  return (named?.authorizations ? named.authorizations[0]?.team_id : (named?.team?.id ?? named?.team_id)) ?? undefined;
}

const Removal = Team.extend({
  event_time: z.uint32(),
  event: z.object({
    type: z.enum(['app_uninstalled', 'tokens_revoked']),
    event_ts: Timestamp.optional(),
    tokens: z.object({ bot: z.array(z.string()).optional() }).optional(),
  }),
});

/** For an event about the app's removal: the command, or the reason why there is none. */
export function removalOf(payload: unknown): PresenceCommand | string | undefined {
  const removal = Removal.safeParse(payload).data;
  if (!removal) return undefined;
  const { team_id: workspace, event_time: seconds, event } = removal;
  if (event.type === 'tokens_revoked' && !event.tokens?.bot?.length)
    return "It revokes a person's token, not the bot's.";
  if (!workspace) return 'Organisation-wide installs are not supported yet.';
  const happenedAtMs = event.event_ts ? timeMsOf(event.event_ts) : seconds * 1000 + 999;
  return { type: 'presence.end', platform: SLACK, workspace, happenedAtMs };
}
