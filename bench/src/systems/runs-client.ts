import { Pool } from 'undici';
import { IN_FLIGHT } from '../load.ts';
import { post } from '../post.ts';
import type { Scope } from '../scope.ts';
import type { Exchange } from '../slack/driver.ts';

const RUN_TIMEOUT_MS = 60_000;

/** Runs one turn, checks its answer, and gives the milliseconds that it took. */
export type RunsClient = (exchange: Exchange, conversationKey?: string) => Promise<number>;

export function createRunsClient(url: string, key: string, scope: Scope): RunsClient {
  const pool = new Pool(url, { connections: IN_FLIGHT, headersTimeout: RUN_TIMEOUT_MS });
  scope.defer(() => pool.destroy());
  const headers = { authorization: `Bearer ${key}`, 'content-type': 'application/json' };

  async function upload(bytes: Uint8Array): Promise<string> {
    const asFile = { ...headers, 'content-type': 'application/octet-stream' };
    return JSON.parse(await post(pool, '/api/v1/files?name=data.bin', asFile, bytes)).id;
  }

  return async ({ text, answer, attachment }, conversationKey) => {
    const startMs = performance.now();
    const attachments = attachment && [await upload(attachment)];
    const body = JSON.stringify({ message: text, conversation_key: conversationKey, attachments });
    const json = await post(pool, '/api/v1/runs', headers, body);
    const tookMs = performance.now() - startMs;
    const { status, response } = JSON.parse(json);
    if (status === 'completed' && response === answer) return tookMs;
    throw new Error(`Onedoor's API gave a wrong answer to "${text}": ${json.slice(0, 500)}`);
  };
}
