import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Scope } from '../scope.ts';
import { Replies } from './replies.ts';
import { BOT_TOKEN, BOT_USER, CHANNEL, SIGNING_SECRET, TEAM } from './workspace.ts';

const AGENT_ROOM = 'GAGENT';
const SILENCE_MS = 30_000;
const CONNECTION_BACKLOG = 4096;

export interface StandIn {
  /** Points a system's Slack client here. */
  env: Record<string, string>;
  replies: Replies;
  /** The first words of each stream, and when they came by the wall clock. What ends a stream counts as its reply. */
  streamStarts: { text: string; atMs: number }[];
}

/** As little of Slack's Web API as a turn needs, since it shares the cores with the system that is timed. */
export async function startStandIn(title: string, scope: Scope): Promise<StandIn> {
  const replies = new Replies();
  const streamStarts: StandIn['streamStarts'] = [];
  const fail = (problem: string): void => scope.fail(new Error(`${title}: ${problem}`));

  const server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
    let form = '';
    request.setEncoding('utf8').on('data', (chunk: string) => {
      form += chunk;
    });
    request.on('end', () => {
      try {
        const result = call(request.url?.slice('/api/'.length), new URLSearchParams(form), { replies, streamStarts });
        response.setHeader('content-type', 'application/json').end(JSON.stringify({ ok: true, ...result }));
      } catch (error) {
        fail((error as Error).message);
        response.end('{"ok":false,"error":"invalid_arguments"}');
      }
    });
  });
  await once(server.listen({ host: '127.0.0.1', port: 0, backlog: CONNECTION_BACKLOG }), 'listening');

  let stuckAt: number | undefined;
  const watchdog = setInterval(() => {
    if (stuckAt === replies.postCount) fail(`${replies.owedCount} turns got no reply in ${SILENCE_MS / 1000} s`);
    stuckAt = replies.owedCount > 0 ? replies.postCount : undefined;
  }, SILENCE_MS);
  scope.defer(() => {
    clearInterval(watchdog);
    server.close().closeAllConnections();
  });

  const apiUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}/api/`;
  return {
    replies,
    streamStarts,
    env: { SLACK_API_URL: apiUrl, SLACK_BOT_TOKEN: BOT_TOKEN, SLACK_SIGNING_SECRET: SIGNING_SECRET },
  };
}

function call(
  method: string | undefined,
  form: URLSearchParams,
  { replies, streamStarts }: Omit<StandIn, 'env'>,
): object {
  const streamed = (): string => JSON.parse(form.get('chunks') ?? '[]')[0]?.text.trim() ?? '';
  switch (method) {
    case 'chat.postMessage': {
      if (form.get('channel') === AGENT_ROOM) return { channel: AGENT_ROOM, ts: '1.000000' };
      const text = form.get('markdown_text') ?? form.get('text') ?? '';
      replies.take({ channel: form.get('channel'), thread: form.get('thread_ts'), text });
      return { channel: CHANNEL, ts: `2000000000.${String(replies.postCount).padStart(6, '0')}` };
    }
    // A stream is given its thread's ts, so that its end names the thread.
    case 'chat.startStream':
      streamStarts.push({ text: streamed(), atMs: Date.now() });
      return { channel: CHANNEL, ts: form.get('thread_ts') };
    case 'chat.stopStream':
      replies.take({ channel: form.get('channel'), thread: form.get('ts'), text: streamed() });
      return {};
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
