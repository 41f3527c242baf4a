import { once } from 'node:events';
import { createServer } from 'node:http';
import { waitFor } from '@onedoor/testing/wait-for';

/**
 * An agent whose turns a test can watch and hold. Text that starts with "hold" waits until it is released; "fail"
 * throws; "exit" ends the process; "spin" blocks it. It answers with the text.
 */
export const GATED_AGENT = `export default async ({ text, signal }) => {
  await fetch(process.env.GATE_URL, { method: 'POST', body: JSON.stringify({ text, host: process.ppid, pid: process.pid }), signal });
  if (text.startsWith('fail')) throw new Error('It broke');
  if (text.startsWith('exit')) process.exit(3);
  while (text.startsWith('spin'));
  return text;
};`;

export async function startGate() {
  const arrivals = [];
  const released = new Set();
  const server = createServer(async (request, response) => {
    const arrival = { ...JSON.parse(await request.toArray()), response, closed: false };
    response.on('close', () => (arrival.closed = true));
    arrivals.push(arrival);
    if (!arrival.text.startsWith('hold') || released.has(arrival.text)) response.end();
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  server.unref();

  const of = (text) => arrivals.filter((arrival) => arrival.text === text);
  return {
    arrivals,
    of,
    reached: (text, times = 1) => waitFor(() => of(text)[times - 1]),
    release(text) {
      released.add(text);
      for (const { response } of of(text)) response.end();
    },
    /** Options for the harness, in which this is the one agent. */
    options: { files: { 'echo.mjs': GATED_AGENT }, env: { GATE_URL: `http://127.0.0.1:${server.address().port}` } },
  };
}
