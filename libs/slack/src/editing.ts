import type { Post, PostResult } from '@onedoor/contracts';
import type { WebClient } from '@slack/web-api';
import { contentOf, metadataOf } from './content.ts';
import { codeOf, faultOf } from './faults.ts';
import { channelOf } from './finding.ts';
import { lastChunks, openStreams } from './streams.ts';

const WITHDRAWN = '_This reply was withdrawn._';

type Arguments = { channel: string; ts: string } & Record<string, unknown>;

/** Edits or deletes a message. If it is still a stream, that is stopped first. */
export async function change(client: WebClient, method: 'chat.update' | 'chat.delete', args: Arguments): Promise<void> {
  const { channel, ts } = args;
  const stop = (): Promise<unknown> =>
    client.apiCall('chat.stopStream', { channel, ts }).catch((error) => {
      if (codeOf(error) !== 'message_not_in_streaming_state') throw error;
    });
  if (openStreams.delete(`${channel}/${ts}`)) await stop();
  await client.apiCall(method, args).catch(async (error) => {
    if (codeOf(error) !== 'streaming_state_conflict') throw error;
    await stop();
    await client.apiCall(method, args);
  });
}

export async function replacePost(client: WebClient, post: Post, ts: string): Promise<PostResult> {
  try {
    const message = { channel: await channelOf(client, post.to), ts, metadata: metadataOf(post.id) };
    const finished = await finishStream(client, post, message);
    if (!finished) await change(client, 'chat.update', { ...message, ...contentOf(post) });
    return { kind: 'sent', messageId: ts, room: message.channel };
  } catch (error) {
    return faultOf(error);
  }
}

/** Ends a stream with the rest of its answer, which keeps its tools in view and does not mark it as edited. */
async function finishStream(client: WebClient, post: Post, message: Arguments): Promise<boolean> {
  const key = `${message.channel}/${message.ts}`;
  const stream = openStreams.get(key);
  const chunks = stream && post.format === 'markdown' ? lastChunks(stream, post.text) : undefined;
  if (!chunks) return false;
  openStreams.delete(key);
  try {
    await client.apiCall('chat.stopStream', { ...message, chunks: chunks.length > 0 ? chunks : undefined });
    return true;
  } catch (error) {
    if (faultOf(error).kind !== 'rate-limited') return false;
    openStreams.set(key, stream);
    throw error;
  }
}

export async function removePost(client: WebClient, post: Post, ts: string): Promise<PostResult> {
  try {
    await change(client, 'chat.delete', { channel: await channelOf(client, post.to), ts });
  } catch (error) {
    // Slack may not let a bot delete what it posted under another name.
    if (codeOf(error) === 'cant_delete_message')
      return replacePost(client, { ...post, format: 'markdown', text: WITHDRAWN }, ts);
    if (codeOf(error) !== 'message_not_found') return faultOf(error);
  }
  return { kind: 'sent', messageId: ts };
}
