import { signInLink } from '@onedoor/contracts';
import { connectLog } from '@onedoor/log';
import { ROOT_KEY } from './onedoor.ts';
import { silentLogger } from './stored.ts';

export const permalinkOf = (ts, channel = 'C1') =>
  `https://example.slack.com/archives/${channel}/p${ts.replace('.', '')}`;

export async function withSecrets({ stores }, work) {
  const log = await connectLog({ url: stores.natsUrl, rootKey: ROOT_KEY, logger: silentLogger, patienceMs: 10_000 });
  return Promise.resolve(work(log.secrets)).finally(log.close);
}

/** What `onedoor sign-in` prints, without the time that a process takes to start. With no email, for the operator. */
export function linkFor(onedoor, email, nowMs = Date.now()) {
  const holder = email ? { kind: 'person', email, member: true } : { kind: 'operator' };
  return withSecrets(onedoor, (secrets) => signInLink(onedoor.url, secrets, holder, nowMs));
}

export function redeem({ url }, link, headers = { 'x-onedoor-console': '1' }) {
  const body = JSON.stringify({ ticket: link.trim().split('#')[1] });
  return fetch(`${url}/api/v1/login`, {
    method: 'POST',
    headers: { 'content-type': 'application/json', ...headers },
    body,
  });
}

/** The headers of a signed-in console. */
export async function loginOf(onedoor, email) {
  const cookie = (await redeem(onedoor, await linkFor(onedoor, email))).headers.get('set-cookie').split(';')[0];
  onedoor.secrets.push(cookie.split('=')[1]);
  return { cookie, 'x-onedoor-console': '1' };
}

export async function call({ url }, headers, method, path, body) {
  const response = await fetch(`${url}/api/v1${path}`, {
    method,
    redirect: 'manual',
    headers: { ...headers, ...(body && { 'content-type': 'application/json' }) },
    body: body && JSON.stringify(body),
  });
  const text = await response.text();
  const isJson = response.headers.get('content-type')?.includes('json');
  return { status: response.status, text, body: isJson ? JSON.parse(text) : undefined };
}

/** Reads a session's stream until an event passes `isLast`, or the stream ends. */
export async function readEvents({ url }, headers, sessionId, isLast) {
  const response = await fetch(`${url}/api/v1/sessions/${sessionId}/events`, { headers });
  const events = [];
  let rest = '';
  for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) {
    const frames = (rest + chunk).split('\n\n');
    rest = frames.pop();
    for (const frame of frames) {
      const [, id, type, json] = /^id: (.*)\nevent: (.*)\ndata: (.*)$/s.exec(frame) ?? [];
      if (id && (await isLast(events[events.push({ id, type, ...JSON.parse(json) }) - 1]))) return events;
    }
  }
  return events;
}

/** Each word is a piece of its answer. At `|NAME` it waits for a file of that name. */
export const TELLER = `import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
export default async function* (turn) {
  if (turn.mode === 'plan') return yield 'First look, then tell.';
  if (turn.text.startsWith('fail') && !existsSync(new URL('mended', import.meta.url))) throw new Error('The teller is hoarse');
  if (turn.text.startsWith('approve')) yield (await turn.approve('refund', { order: turn.text })) ? 'Refunded. ' : 'Left alone. ';
  if (turn.text === 'ask') yield 'You chose ' + (await turn.ask('Which colour?')) + '. ';
  for (const { name, bytes } of turn.attachments) await turn.artifact({ name, data: bytes });
  for (const word of turn.text.split(' ')) {
    if (!word.startsWith('|')) yield word + ' ';
    else while (!existsSync(new URL(word.slice(1), import.meta.url)) && !turn.signal.aborted) await sleep(20);
  }
}`;
