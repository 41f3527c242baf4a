import { run } from '@onedoor/servers';
import type { Dispatcher, Pool } from 'undici';
import { CLI } from '../paths.ts';
import type { Onedoor } from '../systems/onedoor.ts';
import { cleanEnv } from '../systems/process.ts';

/** What a signed-in browser asks of the web service. */
export interface Browser {
  call<Answer>(path: string, body?: object): Promise<Answer>;
  follow(sessionId: string): Promise<{ until(text: string): Promise<void> }>;
  /** The page, and all that it names, as they travel. */
  firstLoadBytes(): Promise<number>;
}

export async function browserOf(onedoor: Onedoor, pool: Pool, user?: string): Promise<Browser> {
  const headers: Record<string, string> = { 'x-onedoor-console': '1', 'accept-encoding': 'gzip' };
  async function request(path: string, body?: object): Promise<Dispatcher.ResponseData> {
    const json = body && {
      method: 'POST',
      body: JSON.stringify(body),
      headers: { ...headers, 'content-type': 'application/json' },
    };
    const response = await pool.request({ path, method: 'GET', headers, ...json });
    if (response.statusCode < 300) return response;
    throw new Error(`${path} answered ${response.statusCode}: ${await response.body.text()}`);
  }
  const link = await run(process.execPath, [CLI, 'sign-in', ...(user ? ['--user', user] : [])], {
    cwd: onedoor.dir,
    env: cleanEnv(),
  });
  const login = await request('/api/v1/login', { ticket: link.trim().split('#')[1] });
  headers.cookie = String(login.headers['set-cookie']).replace(/;.*/, '');

  return {
    call: async <Answer>(path: string, body?: object) =>
      (await (await request(`/api/v1${path}`, body)).body.json()) as Answer,
    async follow(sessionId) {
      const chunks = (await request(`/api/v1/sessions/${sessionId}/events`)).body[Symbol.asyncIterator]();
      return {
        async until(text) {
          for (let read = ''; !read.includes(text); ) {
            const { done, value } = await chunks.next();
            if (done) throw new Error(`The stream of ${sessionId} ended before "${text}".`);
            read += value;
          }
        },
      };
    },
    async firstLoadBytes() {
      const page = await (await request('/')).body.text();
      let bytes = page.length;
      for (const path of page.match(/\/assets\/[^"]+/g) ?? [])
        bytes += (await (await request(path)).body.arrayBuffer()).byteLength;
      return bytes;
    },
  };
}
