import type { FoundRoom, RoomFault, Rooms } from '@onedoor/contracts';
import type { WebClient } from '@slack/web-api';
import type { Channel, Directory } from './directory.ts';
import { codeOf, faultOf } from './faults.ts';
import { roomLocator } from './locate-room.ts';
import { escapeText } from './mrkdwn.ts';
import { patiently } from './patiently.ts';

const MAX_TOPIC_LENGTH = 250;
const LOST: Record<string, RoomFault> = {
  is_archived: { kind: 'lost', how: 'archived' },
  already_archived: { kind: 'lost', how: 'archived' },
  channel_not_found: { kind: 'lost', how: 'deleted' },
  not_in_channel: { kind: 'lost', how: 'left' },
};
const NOT_INVITABLE = /^(cant_invite|user_not_found|user_is_restricted|ura_max_channels|org_user_not_in_team)$/;

const refused = (cause: string): RoomFault => ({ kind: 'refused', cause });
const found = ({ id = '', name = '' }: Pick<Channel, 'id' | 'name'> = {}): FoundRoom => ({
  kind: 'found',
  room: id,
  name,
});

function roomFaultOf(error: unknown): RoomFault {
  const code = codeOf(error) ?? '';
  if (code === 'restricted_action' || code === 'cannot_create_channel') {
    return refused(
      `The workspace does not let the app do this (${code}). A Slack admin can allow it, or "onedoor rooms bind" takes a room that exists.`,
    );
  }
  const fault = faultOf(error);
  return LOST[code] ?? { kind: 'failed', cause: 'cause' in fault ? fault.cause : 'Slack asked us to slow down.' };
}

export function createRooms(
  client: WebClient,
  directory: Directory,
  botUserId: () => Promise<string | undefined>,
): Rooms {
  const locate = roomLocator(client, directory);
  return {
    locate: (room, person, signal) => locate(room, person, signal).catch(roomFaultOf),

    async create(name, wish, signal) {
      try {
        if (wish.private && (await directory.usersOf(wish.people, signal)).size === 0) {
          return refused(
            `A private room would have nobody in it: Slack has no account for ${wish.people.join(' or ')}. Use the address that the owner has in Slack, or make the room public.`,
          );
        }
        try {
          return found(
            (await patiently(() => client.conversations.create({ name, is_private: wish.private }), signal)).channel,
          );
        } catch (error) {
          if (codeOf(error) !== 'name_taken') throw error;
        }
        // It may be ours, from a call whose answer was lost. A public room must not stand in for a private one.
        const holder = await directory.channelNamed(name, signal);
        const isOurs =
          holder &&
          holder.creator === (await botUserId()) &&
          !holder.is_archived &&
          (holder.is_private || !wish.private);
        return isOurs ? found(holder) : { kind: 'taken' };
      } catch (error) {
        return roomFaultOf(error);
      }
    },

    async attach(existing, signal) {
      const unseen = refused(
        `The bot cannot see the room ${existing}. Check its name or id; if it is private, invite the bot to it.`,
      );
      try {
        const channel = /^[CG][A-Z0-9]+$/.test(existing)
          ? (await patiently(() => client.conversations.info({ channel: existing }), signal)).channel
          : await directory.channelNamed(existing.replace(/^#/, '').toLowerCase(), signal);
        if (!channel?.id) return unseen;
        if (channel.is_archived) return refused(`The room ${existing} is archived. Unarchive it, or bind another.`);
        const { id } = channel;
        if (!channel.is_member) await patiently(() => client.conversations.join({ channel: id }), signal);
        return found(channel);
      } catch (error) {
        const fault = roomFaultOf(error);
        return fault.kind === 'lost' ? unseen : fault;
      }
    },

    setTopic(channel, text, signal) {
      const topic = escapeText(text).slice(0, MAX_TOPIC_LENGTH).replace(/&\w*$/, '').toWellFormed();
      return patiently(() => client.conversations.setTopic({ channel, topic }), signal).then(
        () => ({ kind: 'done' }),
        roomFaultOf,
      );
    },

    async invite(channel, emails, signal) {
      const people: string[] = [];
      const problems: string[] = [];
      try {
        const users = await directory.usersOf(emails, signal);
        // One at a time, since one bad id fails a whole batch.
        for (const email of emails) {
          const user = users.get(email);
          const code = user ? await inviteOne(client, channel, user, signal) : 'Slack has no account with that address';
          if (code) problems.push(`${email} could not be invited (${code}).`);
          else people.push(email);
        }
        return {
          kind: 'invited',
          people,
          problem: problems.length > 0 ? `${problems.join(' ')} Check the address, or add them by hand.` : undefined,
        };
      } catch (error) {
        return roomFaultOf(error);
      }
    },

    archive: (channel, signal) =>
      patiently(() => client.conversations.archive({ channel }), signal).then(() => ({ kind: 'done' }), roomFaultOf),
  };
}

/** Gives Slack's reason if this person cannot be invited. */
async function inviteOne(
  client: WebClient,
  channel: string,
  users: string,
  signal: AbortSignal,
): Promise<string | undefined> {
  try {
    await patiently(() => client.conversations.invite({ channel, users }), signal);
    return undefined;
  } catch (error) {
    const code = codeOf(error) ?? '';
    if (code === 'already_in_channel' || code === 'cant_invite_self') return undefined;
    if (NOT_INVITABLE.test(code)) return code;
    throw error;
  }
}
