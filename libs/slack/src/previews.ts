import type { PostResult, PreviewPost, Previews } from '@onedoor/contracts';
import { WebAPIHTTPError, type WebClient } from '@slack/web-api';
import { authorOf } from './content.ts';
import { change } from './editing.ts';
import { codeOf, faultOf, TOO_LATE } from './faults.ts';
import { type Bot, findPost, type SeenMessage } from './finding.ts';
import { sendPost } from './posting.ts';
import { EMPTY_STREAM, extend, openStreams } from './streams.ts';

const METADATA_TYPE = 'onedoor_preview';
/** Slack allows 100 appends a minute. */
const APPEND_INTERVAL_MS = 650;
/** Of its 50 edits a minute, 20 are left for final answers. */
const EDIT_INTERVAL_MS = 2000;
const CLOCK_MARGIN_SECONDS = 60;
const MAX_NAMED_TOOLS = 3;
/** Beside the faults that are known for any post, these say that no stream was started. */
const NO_STREAM =
  /^(unknown_method|feature_.*|missing_recipient_.*|channel_type_not_supported|invalid_thread_ts|not_authorized)$/;

/** A native stream where Slack allows one, and otherwise a post that is edited. */
export function createPreviews(bot: Bot): Previews {
  const { client } = bot;
  return {
    async setWorking({ room, thread }, author, working) {
      if (!thread) return;
      const status = { channel_id: room, thread_ts: thread, status: working ? 'is working…' : '' };
      // A reply does as well without it.
      await client.apiCall('assistant.threads.setStatus', { ...status, ...authorOf(author) }).catch(() => {});
    },
    open: async (preview, startByMs) =>
      (await startStream(bot, preview, startByMs)) ??
      sendPost(client, { ...preview, text: textOf(preview) }, startByMs, METADATA_TYPE),
    find(preview, sinceMs) {
      // A stream cannot carry metadata until it ends, and all else that we post does, but for files.
      const isStream = ({ ts, metadata, files }: SeenMessage): boolean =>
        !metadata && !files?.length && ts !== preview.to.thread && Number(ts) > sinceMs / 1000 - CLOCK_MARGIN_SECONDS;
      return findPost(bot, preview, sinceMs, preview.to.thread ? isStream : undefined);
    },
    async update(preview, ts) {
      try {
        const appended = await append(client, preview, ts);
        if (!appended)
          await change(client, 'chat.update', { channel: preview.to.room, ts, markdown_text: textOf(preview) });
        return { kind: 'sent', messageId: ts };
      } catch (error) {
        return faultOf(error);
      }
    },
    intervalMs: ({ room }, ts) => (openStreams.has(`${room}/${ts}`) ? APPEND_INTERVAL_MS : EDIT_INTERVAL_MS),
  };
}

/** Undefined when certainly none was started. */
async function startStream(bot: Bot, preview: PreviewPost, startByMs: number): Promise<PostResult | undefined> {
  const { to, author, reader } = preview;
  const first = extend(EMPTY_STREAM, preview);
  const team = to.thread && first && (await teamOf(bot, reader).catch(() => undefined));
  if (!team) return undefined;
  if (Date.now() > startByMs) return TOO_LATE;
  try {
    const { ts = '' } = (await bot.client.apiCall('chat.startStream', {
      channel: to.room,
      thread_ts: to.thread,
      recipient_user_id: reader.id,
      recipient_team_id: team,
      chunks: first.chunks,
      ...authorOf(author),
    })) as { ts?: string };
    openStreams.set(`${to.room}/${ts}`, first.stream);
    return { kind: 'sent', messageId: ts };
  } catch (error) {
    const fault = faultOf(error);
    const isUnsupported =
      error instanceof WebAPIHTTPError ? error.statusCode === 404 : NO_STREAM.test(codeOf(error) ?? '');
    return fault.kind === 'unknown' && !isUnsupported ? fault : undefined;
  }
}

async function teamOf({ client, identity }: Bot, { id, outsider }: PreviewPost['reader']): Promise<string | undefined> {
  return (outsider ? (await client.users.info({ user: id })).user : await identity())?.team_id;
}

/** False when only an edit can go on: the stream is full, has ended, or holds we know not what. */
async function append(client: WebClient, preview: PreviewPost, ts: string): Promise<boolean> {
  const key = `${preview.to.room}/${ts}`;
  const stream = openStreams.get(key);
  const next = stream && extend(stream, preview);
  if (!next) return false;
  try {
    const { chunks } = next;
    if (chunks.length > 0) await client.apiCall('chat.appendStream', { channel: preview.to.room, ts, chunks });
    openStreams.set(key, next.stream);
    return true;
  } catch (error) {
    if (faultOf(error).kind === 'rate-limited') throw error;
    openStreams.delete(key);
    if (codeOf(error) === 'stopped_by_user') throw error;
    return false;
  }
}

function textOf({ text, tools }: PreviewPost): string {
  const running = new Set(tools.filter(({ status }) => status === 'running').map(({ name }) => `\`${name}\``));
  const news = running.size > 0 ? `Running ${[...running].slice(0, MAX_NAMED_TOOLS).join(', ')}…` : '…';
  return `${text}\n\n${news}`.trimStart();
}
