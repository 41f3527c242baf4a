import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { waitFor } from '@onedoor/testing/wait-for';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { DM, SPACE, startGchat } from './support/gchat.ts';
import { ANN, startOnedoor } from './support/onedoor.ts';

const LIST_MODULES = `process.on('exit', () => console.log('Loaded:', JSON.stringify(
  Object.keys(require.cache).filter((path) => /node_modules.(google|gaxios|gcp-|gtoken)/.test(path)))));`;

async function stopAndListModules({ process: up }) {
  await up.stop();
  const lists = await waitFor(() => up.stdout.match(/^Loaded: .*/gm));
  return lists.flatMap((line) => JSON.parse(line.slice('Loaded: '.length)));
}

test("Google's libraries load only once it is configured; with no admin's approval, mentions work and doctor says what is missing", async () => {
  const gchat = await startGchat({ approved: false, format: 'classic', audience: 'url' });
  onTestFinished(gchat.close);
  const { config, files, secrets } = gchat.into({
    config: { agents: { echo: { owner: ANN, module: './echo.mjs', channel: true } }, slack: undefined },
    files: { 'list.cjs': LIST_MODULES },
  });
  const onedoor = await startOnedoor({ files, secrets, start: false });
  const up = async () => {
    onedoor.process = onedoor.spawn(['up', '--port', String(onedoor.port)], {
      env: { NODE_OPTIONS: `--require ${onedoor.dir}/list.cjs` },
    });
    await waitFor(() => onedoor.process.stdout.includes('is ready'));
  };
  await up();
  await onedoor.replies(await onedoor.mention('hello'));
  expect(await stopAndListModules(onedoor)).toEqual([]);

  await onedoor.configure(config);
  await up();
  gchat.reach(onedoor);
  expect(await gchat.answers(await gchat.mention('hello'))).toEqual(['You said: hello']);
  await gchat.say('psst', { space: DM });
  expect(await gchat.answers('', 1, DM)).toEqual(['You said: psst']);
  await gchat.actions.command({ space: SPACE, user: ANN }, '/status');
  expect(gchat.events.answers.at(-1).text).toContain('Onedoor is up.');

  const { code, stdout } = await onedoor.cli(['doctor']);
  expect(code).toBe(1);
  expect(stdout).toMatch(/^ok +Google Chat: signed in as onedoor@/m);
  for (const scope of ['chat.app.spaces', 'chat.app.memberships', 'chat.app.messages.readonly'])
    expect(stdout).toMatch(new RegExp(`^FAULT Google Chat .*admin must approve the scope ${scope} `, 'm'));
  gchat.world.options.approved = true;
  expect(await onedoor.cli(['doctor'])).toMatchObject({ code: 0, stdout: expect.stringContaining('it may hear all') });

  const loaded = await stopAndListModules(onedoor);
  const apis = new Set(loaded.flatMap((path) => /googleapis\/build\/src\/apis\/([^/]+)/.exec(path)?.[1] ?? []));
  expect([...apis].sort()).toEqual(['chat', 'pubsub', 'workspaceevents']);

  const init = await onedoor.cli(['init', '--config', 'new/onedoor.yaml', '--owner', ANN, '--platform', 'gchat']);
  expect(init).toMatchObject({ code: 0, stdout: expect.stringMatching(/Cloud Pub\/Sub[\s\S]*GCHAT_PROJECT_NUMBER/) });
  const read = (name) => readFile(join(onedoor.dir, 'new', name), 'utf8');
  expect(parse(await read('onedoor.yaml')).gchat).toMatchObject({
    credentials: './service-account.json',
    topic: '${GCHAT_TOPIC}',
  });
  expect(await read('.gitignore')).toContain('service-account.json');
});
