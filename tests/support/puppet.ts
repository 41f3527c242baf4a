import { once } from 'node:events';
import { createServer } from 'node:http';
import { waitFor } from '@onedoor/testing/wait-for';

/** A streaming agent that does each thing when the test says so. A turn is known by its text. */
const AGENT = `export default async function* (turn) {
  for (let index = 0; ; index++) {
    const url = process.env.PUPPET_URL + '/' + encodeURIComponent(turn.text) + '/' + index;
    const move = await (await fetch(url, { signal: turn.signal })).json();
    if (move.secret) move.say = (await turn.secret(move.secret)).slice(...move.slice);
    if (move.say) yield move.say;
    if (move.file) await turn.artifact(move.file);
    if (move.approve) await turn.approve(move.approve, {});
    if (move.fail) throw new Error(move.fail);
    if (move.end) return;
  }
}`;

export async function startPuppet() {
  const scripts = new Map();
  const server = createServer(async ({ url }, response) => {
    const [, text, index] = url.split('/').map(decodeURIComponent);
    const move = await waitFor(() => response.destroyed || scripts.get(text)?.[index], 120_000);
    response.end(JSON.stringify(move));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  server.unref();

  return {
    /** Gives a turn's text, and the function that adds to its moves. A string is said. */
    script(...first) {
      const text = `turn ${scripts.size}`;
      scripts.set(text, []);
      const then = (...moves) =>
        scripts.get(text).push(...moves.map((say) => (typeof say === 'string' ? { say } : say)));
      then(...first);
      return { text, next: then };
    },
    options: { files: { 'echo.mjs': AGENT }, env: { PUPPET_URL: `http://127.0.0.1:${server.address().port}` } },
  };
}

export const END = { end: true };
