import { randomUUID } from 'node:crypto';
import { serveOnLoopback } from '../loopback.ts';
import type { Scope } from '../scope.ts';
import { Replies } from './replies.ts';
import { BOT_TOKEN, BOT_USER, CHANNEL, SIGNING_SECRET, TEAM } from './workspace.ts';

const AGENT_ROOM = 'GAGENT';
const SILENCE_MS = 30_000;

export interface StandIn {
  /** Points a system's Slack client here. */
  env: Record<string, string>;
  replies: Replies;
  /** By thread: what each stream holds, and when it began by the wall clock. It counts as a reply when it ends. */
  streams: Map<string, { text: string; startedAtMs: number }>;
  /** Gives the address from which these bytes can be downloaded, once. */
  host(bytes: Uint8Array): string;
}

/** As little of Slack's Web API as a turn needs, since it shares the cores with the system that is timed. */
export async function startStandIn(title: string, scope: Scope): Promise<StandIn> {
  const replies = new Replies();
  const streams: StandIn['streams'] = new Map();
  const files = new Map<string, Uint8Array>();
  const fail = (problem: string): void => scope.fail(new Error(`${title}: ${problem}`));

  const origin = await serveOnLoopback(scope, ({ url = '' }, form, response) => {
    const file = files.get(url);
    if (file) {
      files.delete(url);
      return void response.end(file);
    }
    try {
      const result = call(url.slice('/api/'.length), new URLSearchParams(form), { replies, streams });
      response.setHeader('content-type', 'application/json').end(JSON.stringify({ ok: true, ...result }));
    } catch (error) {
      fail((error as Error).message);
      response.end('{"ok":false,"error":"invalid_arguments"}');
    }
  });

  let stuckAt: number | undefined;
  const watchdog = setInterval(() => {
    if (stuckAt === replies.postCount) fail(`${replies.owedCount} turns got no reply in ${SILENCE_MS / 1000} s`);
    stuckAt = replies.owedCount > 0 ? replies.postCount : undefined;
  }, SILENCE_MS);
  scope.defer(() => clearInterval(watchdog));

  return {
    replies,
    streams,
    host(bytes) {
      const path = `/files/${randomUUID()}`;
      files.set(path, bytes);
      return origin + path;
    },
    env: { SLACK_API_URL: `${origin}/api/`, SLACK_BOT_TOKEN: BOT_TOKEN, SLACK_SIGNING_SECRET: SIGNING_SECRET },
  };
}

function call(
  method: string,
  form: URLSearchParams,
  { replies, streams }: Pick<StandIn, 'replies' | 'streams'>,
): object {
  switch (method) {
    case 'chat.postMessage': {
      if (form.get('channel') === AGENT_ROOM) return { channel: AGENT_ROOM, ts: '1.000000' };
      const text = form.get('markdown_text') ?? form.get('text') ?? '';
      replies.take({ channel: form.get('channel'), thread: form.get('thread_ts'), text });
      return { channel: CHANNEL, ts: `2000000000.${String(replies.postCount).padStart(6, '0')}` };
    }
    // A stream is given its thread's ts, so that its end names the thread.
    case 'chat.startStream':
      streams.set(form.get('thread_ts') ?? '', { text: textOfChunks(form), startedAtMs: Date.now() });
      return { channel: CHANNEL, ts: form.get('thread_ts') };
    case 'chat.appendStream':
    case 'chat.stopStream':
    case 'chat.update': {
      const thread = form.get('ts') ?? '';
      const stream = streams.get(thread);
      if (!stream) throw new Error(`it called ${method} on ${thread}, which is no stream`);
      stream.text = form.get('markdown_text') ?? stream.text + textOfChunks(form);
      // Only the call that makes it the answer has metadata.
      if (form.has('metadata')) replies.take({ channel: form.get('channel'), thread, text: stream.text });
      return {};
    }
    // For a turn that has waited a moment, as in a burst.
    case 'assistant.threads.setStatus':
      return {};
    // The survey of joined rooms, at start.
    case 'users.conversations':
      return { channels: [] };
    case 'auth.test':
      return { team_id: TEAM, user_id: BOT_USER, user: 'bot', bot_id: 'BBENCH' };
    case 'users.info': {
      const id = form.get('user') ?? '';
      const name = id.toLowerCase();
      const profile = { display_name: name, real_name: name, email: `${name}@example.com` };
      return { user: { id, name, team_id: TEAM, is_bot: id === BOT_USER, profile } };
    }
    case 'conversations.info':
      return { channel: { id: CHANNEL, name: 'general', is_channel: true, is_member: true } };
    // Onedoor gives its agent a room, once, before anything is timed.
    case 'users.lookupByEmail':
      return { user: { id: 'UOWNER' } };
    case 'conversations.create':
    case 'conversations.setTopic':
    case 'conversations.invite':
      return { channel: { id: AGENT_ROOM, name: form.get('name') } };
    default:
      throw new Error(`it called ${method}, which bench/src/slack/stand-in.ts does not answer`);
  }
}

function textOfChunks(form: URLSearchParams): string {
  const chunks: { text?: string }[] = JSON.parse(form.get('chunks') ?? '[]');
  return chunks.map(({ text = '' }) => text).join('');
}
