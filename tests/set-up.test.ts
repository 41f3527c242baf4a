import { appendFile, mkdtemp, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startModelSimulator } from '@onedoor/testing/model/simulator';
import { expect, onTestFinished, test } from 'vitest';
import { ANN, startOnedoor } from './support/onedoor.ts';
import { freePort, spawnCli } from './support/processes.ts';

async function emptyFolder() {
  const cwd = await mkdtemp(join(tmpdir(), 'onedoor-test-'));
  onTestFinished(() => rm(cwd, { recursive: true }));
  const read = (name) => readFile(join(cwd, name), 'utf8');
  return { cwd, read, cli: (args, input) => spawnCli(args, { cwd, input }).closed };
}

test('from nothing to a first answer, with a doctor that names the fix for each fault on the way', async () => {
  const model = await startModelSimulator();
  onTestFinished(() => model.close());
  model.script = () => 'Hello from the model.';
  const env = { SLACK_BOT_TOKEN: undefined, SLACK_APP_TOKEN: undefined };
  const onedoor = await startOnedoor({
    config: null,
    start: false,
    env,
    slack: { socketMode: true },
    secrets: [model.apiKey],
  });
  const { slack, cli, dir } = onedoor;
  const { baseUrl } = model.settings('small', 'anthropic');
  const answers = [
    ` ${ANN.toUpperCase()} `,
    '',
    'Anthropic',
    'small',
    '',
    '',
    model.apiKey,
    slack.botToken,
    slack.appToken,
  ];
  const asked = await cli(['init', '--base-url', baseUrl], { input: `${answers.join('\r\n')}\r\n` });
  expect(asked.code).toBe(0);
  expect((await stat(join(dir, '.env'))).mode & 0o777).toBe(0o600);
  await appendFile(join(dir, 'onedoor.yaml'), `  apiUrl: ${slack.apiUrl}\n`);

  const manifest = JSON.parse(new URL(asked.stdout.match(/https:\/\/api\S+/)[0]).searchParams.get('manifest_json'));
  const wanted = manifest.oauth_config.scopes.bot;
  // The workspace grants what the manifest asks for, and no more.
  const unwanted = ['channels:manage', 'mpim:write'];
  expect(wanted.filter((scope) => unwanted.includes(scope))).toEqual([]);
  Object.assign(slack.switches, { extraScopes: wanted, withheldScopes: [...unwanted, 'files:read'] });

  const nowhere = `127.0.0.1:${await freePort()}`;
  const [noServers, badKeys] = await Promise.all([
    cli(['doctor'], { env: { NATS_URL: nowhere, DATABASE_URL: `postgres://${nowhere}/none` } }),
    cli(['doctor'], { env: { SLACK_BOT_TOKEN: 'xoxb-old', SLACK_APP_TOKEN: slack.botToken, MODEL_API_KEY: 'sk-old' } }),
  ]);
  const faults = ({ code, stdout }) => [code, ...(stdout.match(/^FAULT.*/gm) ?? [])];
  expect(faults(noServers)).toEqual([
    1,
    ...[/NATS_URL/, /DATABASE_URL/, /files:read.*reinstall/].map((fix) => expect.stringMatching(fix)),
  ]);
  expect(faults(badKeys)).toEqual([
    1,
    ...['slack.botToken', 'slack.appToken', 'model.apiKey'].map((fix) => expect.stringContaining(fix)),
  ]);

  slack.switches.withheldScopes = unwanted;
  await onedoor.up();
  expect(await onedoor.replies(await onedoor.mention('hello'))).toEqual(['Hello from the model.']);
  const well = await cli(['doctor']);
  expect(faults(well)).toEqual([0]);
  expect(well.stdout).toMatch(/ready at[\s\S]*small answers/);
  expect(await onedoor.rows('rooms')).toMatchObject([{ name: 'agent-atlas', introduced: true }]);
});

test('init takes flags, keeps what is there, and the manifest needs no token yet', async () => {
  const { cwd, cli, read } = await emptyFolder();
  await writeFile(join(cwd, '.env'), 'OTHER=kept');
  const flags = ['init', '--owner', ANN, '--agent', 'Scout', '--url', 'https://door.example.com/'];
  expect(await cli(flags)).toMatchObject({ code: 0, stdout: expect.stringContaining('SLACK_SIGNING_SECRET') });
  expect(await read('.env')).toBe('OTHER=kept\nSLACK_BOT_TOKEN=\nSLACK_SIGNING_SECRET=\n');
  expect(await read('.gitignore')).toContain('.env');

  const [again, printed, doctor] = await Promise.all([cli(flags), cli(['slack', 'manifest']), cli(['doctor'])]);
  expect(again).toMatchObject({ code: 1, stderr: expect.stringContaining('exists already') });
  expect(doctor).toMatchObject({ code: 1, stdout: expect.stringContaining('SLACK_BOT_TOKEN') });
  const url = 'https://door.example.com/slack/events';
  expect(JSON.parse(printed.stdout)).toMatchObject({
    display_information: { name: 'Scout' },
    features: { slash_commands: [{ command: '/onedoor', url }] },
    settings: {
      socket_mode_enabled: false,
      event_subscriptions: { request_url: url },
      interactivity: { request_url: url },
    },
  });
  expect(printed.stderr).toContain('https://api.slack.com/apps?new_app=1&manifest_json=');
});
