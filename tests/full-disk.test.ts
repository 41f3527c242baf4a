import { spawnSync } from 'node:child_process';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { waitFor } from '@onedoor/testing/wait-for';
import { expect, onTestFinished, test } from 'vitest';
import { JETSTREAM, natsServer } from './support/nats-servers.ts';
import { startOnedoor } from './support/onedoor.ts';

/** Sends mentions, with no retry, until one is refused. Gives that answer, and the threads that were acknowledged. */
async function mentionUntilRefused({ slack }, length) {
  const acknowledged = [];
  for (let index = 1; ; index++) {
    const [ts, text] = [`100.${index}`, `${index} ${'x'.repeat(length)}`];
    const event = { type: 'app_mention', channel: 'C1', user: 'UANN', ts, text: `<@UBOT> ${text}` };
    const answer = await slack.deliver({ type: 'event_callback', event });
    if (answer.status !== 200) return { answer, acknowledged };
    acknowledged.push(ts);
  }
}

const readiness = async ({ url }) => {
  const response = await fetch(`${url}/readyz`);
  return { status: response.status, text: await response.text() };
};

async function expectEachAnsweredOnce(onedoor, threads) {
  expect(threads.length).toBeGreaterThan(2);
  for (const ts of threads) await onedoor.replies(ts);
  await onedoor.settle();
  expect(await Promise.all(threads.map((ts) => onedoor.replies(ts)))).toEqual(
    threads.map((ts) => [ts.slice('100.'.length)]),
  );
}

const files = { 'echo.mjs': "export default ({ text }) => text.split(' ')[0];" };

test('on a full disk the door answers 503, health says why, and all that was acknowledged is answered', async ({
  skip,
}) => {
  const volume = await mkdtemp(join(tmpdir(), 'onedoor-test-'));
  const mounted = spawnSync('mount', ['-t', 'tmpfs', '-o', 'size=16m', 'tmpfs', volume]).status === 0;
  onTestFinished(async () => {
    if (mounted) spawnSync('umount', [volume]);
    await rm(volume, { recursive: true });
  });
  skip(!mounted, 'This user cannot mount a small volume.');
  const ballast = join(volume, 'ballast');
  await writeFile(ballast, Buffer.alloc(15 * 2 ** 20));
  const nats = await natsServer(JETSTREAM, { storeDir: volume });
  const onedoor = await startOnedoor({ files, env: { NATS_URL: nats.address } });

  const { answer, acknowledged } = await mentionUntilRefused(onedoor, 20_000);
  expect(answer.status).toBe(503);
  const told = await waitFor(() => readiness(onedoor).then((found) => /disk/.test(found.text) && found));
  expect(told.status).toBe(503);

  await rm(ballast);
  await nats.stop();
  await nats.start();
  await expectEachAnsweredOnce(onedoor, acknowledged);
  await waitFor(async () => (await readiness(onedoor)).status === 200);
  expect(onedoor.process.code).toBeUndefined();
});

test('when unread commands fill their stream the door answers 503 and says why, and none is dropped', async () => {
  const onedoor = await startOnedoor({ files, start: false, config: { storage: { size: '4MB' } } });
  await (await onedoor.up()).stop();
  const door = onedoor.spawn(['serve', 'ingress-slack', '--port', String(onedoor.port)]);
  await waitFor(async () => (await readiness(onedoor)).status === 200);

  const { answer, acknowledged } = await mentionUntilRefused(onedoor, 20_000);
  expect(answer.status).toBe(503);
  expect(await readiness(onedoor)).toEqual({ status: 503, text: expect.stringContaining('storage.size') });

  await door.stop();
  await onedoor.configure({ storage: { size: '40MB' } });
  await onedoor.up();
  await expectEachAnsweredOnce(onedoor, acknowledged);
});
