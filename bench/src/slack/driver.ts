import { Pool } from 'undici';
import { IN_FLIGHT, type Turn } from '../load.ts';
import { post } from '../post.ts';
import type { Scope } from '../scope.ts';
import type { StandIn } from './stand-in.ts';
import { signedMention, type Webhook } from './workspace.ts';

export interface Exchange {
  text: string;
  answer: string;
  attachment?: Uint8Array;
}

export interface Driver {
  /** Mentions the bot, by default in a new thread. Both times are counted from the sending. */
  mention(
    exchange: Exchange,
    thread?: string,
  ): { thread: string; acknowledgedMs: Promise<number>; repliedMs: Promise<number> };
  /** Mentions the bot, and gives the thread once that is acknowledged. No reply may come until it is expected. */
  send(text: string, thread?: string): Promise<string>;
  /** An echoed mention, timed to its reply. */
  turn: Turn;
  /** Closes its connections, so that the next webhooks open new ones, up to this many. */
  reconnect(connections: number): Promise<void>;
}

let echoes = 0;

/** No two are alike, so a reply in the wrong thread shows. */
export function nextEcho(): Exchange {
  const text = `what is the status of order ${++echoes}?`;
  return { text, answer: `You said: ${text}` };
}

export function createDriver(title: string, url: string, { replies, host }: StandIn, scope: Scope): Driver {
  let pool = new Pool(url, { connections: IN_FLIGHT });
  scope.defer(() => pool.destroy());

  const deliver = ({ headers, body }: Webhook): Promise<string> =>
    post(pool, '/slack/events', headers, body).catch((error: Error) => {
      throw new Error(`${title} did not acknowledge a mention. ${error.message}`);
    });
  const mention: Driver['mention'] = ({ text, answer, attachment }, thread) => {
    const webhook = signedMention(text, { thread, fileUrl: attachment && host(attachment) });
    const startMs = performance.now();
    return {
      thread: webhook.thread,
      repliedMs: replies.expect(webhook.thread, answer).then((atMs) => atMs - startMs),
      acknowledgedMs: deliver(webhook).then(() => performance.now() - startMs),
    };
  };
  return {
    mention,
    async send(text, thread) {
      const webhook = signedMention(text, { thread });
      await deliver(webhook);
      return webhook.thread;
    },
    turn: () => timeToReply(mention(nextEcho())),
    async reconnect(connections) {
      await pool.close();
      pool = new Pool(url, { connections });
    },
  };
}

export async function timeToReply({ acknowledgedMs, repliedMs }: ReturnType<Driver['mention']>): Promise<number> {
  await acknowledgedMs;
  return repliedMs;
}
