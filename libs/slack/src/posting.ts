import type { Post, PostResult } from '@onedoor/contracts';
import type { WebClient } from '@slack/web-api';
import { authorOf, contentOf, metadataOf } from './content.ts';
import { codeOf, faultOf, TOO_LATE } from './faults.ts';
import { channelOf } from './finding.ts';

export async function sendPost(
  client: WebClient,
  post: Post,
  startByMs: number,
  metadataType?: string,
): Promise<PostResult> {
  const { to } = post;
  let channel = to.room;
  try {
    channel = await channelOf(client, to);
    if (Date.now() > startByMs) return TOO_LATE;
    const message = { channel, ...contentOf(post), ...authorOf(post.author) };
    if (to.onlyFor) {
      // Slack hides a private message in a thread that has no replies yet.
      const thread = to.thread === to.after ? undefined : to.thread;
      const sent = await client.apiCall('chat.postEphemeral', { ...message, user: to.onlyFor, thread_ts: thread });
      return { kind: 'sent', messageId: String((sent as { message_ts?: string }).message_ts ?? '') };
    }
    const sent = await client.apiCall('chat.postMessage', {
      ...message,
      thread_ts: to.thread,
      unfurl_links: false,
      unfurl_media: false,
      metadata: metadataOf(post.id, metadataType),
    });
    return { kind: 'sent', messageId: String((sent as { ts?: string }).ts ?? ''), room: channel };
  } catch (error) {
    const joined =
      codeOf(error) === 'not_in_channel' && (await client.conversations.join({ channel }).catch(() => undefined));
    return joined && !joined.warning
      ? { kind: 'not-sent', cause: 'The bot had to join the room first.' }
      : faultOf(error);
  }
}
