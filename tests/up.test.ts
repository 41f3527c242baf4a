import { execFileSync } from 'node:child_process';
import { readdirSync, readlinkSync, statSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { waitFor } from '@onedoor/testing/wait-for';
import { expect, test } from 'vitest';
import { ANN, startOnedoor } from './support/onedoor.ts';
import { freePort } from './support/processes.ts';

/** Every live process that works in this folder: `up`, its worker and its servers. */
function processesIn(dir) {
  return readdirSync('/proc').filter((pid) => {
    try {
      return /^\d+$/.test(pid) && readlinkSync(`/proc/${pid}/cwd`).startsWith(dir);
    } catch {
      return false;
    }
  });
}

test.skipIf(process.platform !== 'linux')(
  'up needs nothing, survives kill -9, and leaves no process behind',
  async () => {
    const onedoor = await startOnedoor({ servers: 'private', config: null });
    const ask = async () => (await onedoor.cli(['ask', 'hello'])).stdout;
    expect(onedoor.process.stdout).toContain('built-in guide');
    expect(await ask()).toMatch(/use no model.*API keys: 0/s);
    expect((await onedoor.run({ message: 'hello' })).response).toContain('API keys: 1');
    expect(statSync(join(onedoor.dir, '.onedoor')).mode & 0o077).toBe(0);

    const port = String(await freePort());
    expect(await onedoor.cli(['up', '--port', port])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('already using'),
    });
    const clash = await onedoor.cli(['up', '--data', 'other', '--port', String(onedoor.port)]);
    expect(clash).toMatchObject({ code: 1, stderr: expect.stringContaining(`Port ${onedoor.port} is in use`) });
    expect(processesIn(join(onedoor.dir, 'other'))).toEqual([]);

    await onedoor.restart('SIGKILL');
    expect(await ask()).toContain('API keys: 1');

    const everything = processesIn(onedoor.dir);
    expect(everything.length).toBeGreaterThanOrEqual(4);
    execFileSync('sh', ['-c', `kill -9 ${everything.join(' ')} 2>/dev/null || true`]);
    await onedoor.process.exited;
    expect(await onedoor.cli(['ask', 'hello'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('not running'),
    });
    await onedoor.up();
    expect(await ask()).toContain('API keys: 1');

    expect(await onedoor.process.stop('SIGINT')).toBe(0);
    expect(processesIn(onedoor.dir)).toEqual([]);

    const wrongKey = await onedoor.cli(['up', '--port', port], { env: { ONEDOOR_SECRET: 'not-the-original-key' } });
    expect(wrongKey).toMatchObject({ code: 1, stderr: expect.stringContaining('ONEDOOR_SECRET is not the key') });

    // The tables are only projections.
    await rm(join(onedoor.dir, '.onedoor/postgres'), { recursive: true });
    await onedoor.up();
    expect((await onedoor.run({ message: 'hello' })).status).toBe('completed');
  },
);

test('a save takes effect, a bad save changes nothing, and an agent that leaves the file is disabled', async () => {
  const onedoor = await startOnedoor({ config: null });
  const saves = (count) => waitFor(() => onedoor.output.split(/Reloaded|last good config/).length > count);
  const answer = async () => (await onedoor.replies(await onedoor.mention('hi')))[0];

  await onedoor.configure({});
  await saves(1);
  expect(await answer()).toBe('You said: hi');

  await onedoor.write('echo.mjs', "export default () => 'new code';");
  await saves(2);
  expect(await answer()).toBe('new code');

  await onedoor.write('onedoor.yaml', 'agents:\n  echo:\n    owner: ann@example.com\n    modul: ./echo.mjs\n');
  await saves(3);
  expect(onedoor.output).toContain(
    'onedoor.yaml:4: agents.echo.modul is not a key that Onedoor knows. Did you mean "model" or "module"?',
  );
  expect(await answer()).toBe('new code');

  await onedoor.write('other.yaml', `agents:\n  birch: { owner: ${ANN}, module: ./echo.mjs }\n`);
  const apply = async (...flags) => (await onedoor.cli(['apply', '--config', 'other.yaml', ...flags])).stdout;
  expect(await apply('--dry-run')).toMatch(/Would apply:\s+add agent birch\s+disable agent echo/);
  expect(await apply()).toContain('add agent birch');
  expect(await apply()).toBe('Nothing to change.\n');
  expect(await onedoor.api('POST', '/runs', { agent: 'echo', message: 'hi' })).toMatchObject({
    status: 409,
    body: { code: 'disabled' },
  });
  expect(await onedoor.run({ message: 'hi' })).toMatchObject({ agent: 'birch', status: 'completed' });
});

test('when the log is nearly full the door answers 503, and what was acknowledged is still answered', async () => {
  const onedoor = await startOnedoor({
    config: { storage: { size: '4MB' } },
    files: { 'echo.mjs': "export default ({ text }) => text === 'fill' ? 'NO_REPLY'.padStart(40_000, '\\n') : text;" },
  });
  const isFull = async () => (await (await fetch(`${onedoor.url}/readyz`)).text()).includes('nearly full');
  const storedBytes = async () => JSON.stringify(await onedoor.commits()).length;
  while ((await storedBytes()) < 0.9 * 0.6 * 4 * 2 ** 20 && !(await isFull())) await onedoor.run({ message: 'fill' });
  await waitFor(isFull);
  const event = { type: 'app_mention', channel: 'C1', user: 'UANN', ts: '1.1', text: '<@UBOT> hi' };
  expect(await onedoor.slack.deliver({ event })).toEqual({
    status: 503,
    body: expect.stringContaining('storage.size'),
  });
  expect((await onedoor.rows('runs')).every(({ status }) => status === 'completed')).toBe(true);

  await onedoor.configure({ storage: { size: '40MB' } });
  await onedoor.restart();
  expect(await onedoor.replies(await onedoor.mention('hi'))).toEqual(['hi']);
});
