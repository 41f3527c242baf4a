import { Pool } from 'undici';
import { IN_FLIGHT, type Turn } from '../load.ts';
import { post } from '../post.ts';
import type { Scope } from '../scope.ts';
import type { StandIn } from './stand-in.ts';
import { signedMention } from './workspace.ts';

export interface Exchange {
  text: string;
  answer: string;
}

export interface Driver {
  /** Mentions the bot in a new thread. Both times are counted from the sending. */
  mention(exchange: Exchange): { acknowledgedMs: Promise<number>; repliedMs: Promise<number> };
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

export function createDriver(title: string, url: string, { replies }: StandIn, scope: Scope): Driver {
  let pool = new Pool(url, { connections: IN_FLIGHT });
  scope.defer(() => pool.destroy());

  const mention: Driver['mention'] = ({ text, answer }) => {
    const { ts, headers, body } = signedMention(text);
    const startMs = performance.now();
    return {
      repliedMs: replies.expect(ts, answer).then((atMs) => atMs - startMs),
      acknowledgedMs: post(pool, '/slack/events', headers, body).then(
        () => performance.now() - startMs,
        (error: Error) => Promise.reject(new Error(`${title} did not acknowledge a mention. ${error.message}`)),
      ),
    };
  };
  return {
    mention,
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
