import { cp, mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { startNats, startPostgres } from '@onedoor/servers';
import { startSlackSimulator } from '@onedoor/testing/slack/simulator';
import { waitFor } from '@onedoor/testing/wait-for';
import { afterAll, afterEach, beforeAll, onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { IN_CONTAINERS, startNatsContainer } from './containers.ts';
import { createDatabase, withConnection } from './databases.ts';
import { freePort, spawnCli } from './processes.ts';
import { expectNoSecretsIn, expectReplayToMatch, messagesOf, withLog } from './stored.ts';

export const ANN = 'ann@example.com';
export const BOB = 'bob@example.com';
export const ECHO = 'export default async (turn) => `You said: ${turn.text}`;';

export const ROOT_KEY = 'a-root-key-for-tests-alone';
/** A preview has no delivery's id until the answer has taken its place. */
export const isFinished = ({ metadata }) => metadata?.event_type === 'onedoor_delivery';
const quiet = () => {};
/** Unless a test gives a `channel`, so that no introduction is among the posts that it counts. */
const withoutRooms = (agents) =>
  Object.fromEntries(Object.entries(agents).map(([id, agent]) => [id, { channel: false, ...agent }]));

/**
 * Onedoor as users run it: the built CLI, in a folder of its own, on real servers, against the Slack simulator.
 * The simulator knows Ann (UANN), Bob (UBOB), the channel C1 and Ann's DM, D1.
 *
 * - `config`: merged over an echo agent and a `slack` section. `null` writes no file.
 * - `files`, `env`: beside the config, and in the environment. `folder` is copied there first.
 * - `slack`: the simulator's options.
 * - `servers`: `shared` Postgres, `own` servers that the test may kill, or `private` ones that `up` starts.
 * - `secrets`: values that must never be stored or printed.
 * - `start: false` starts no process.
 */
async function create({
  config = {},
  files = {},
  folder,
  env = {},
  slack: slackOptions,
  servers = 'shared',
  secrets = [],
  start = true,
} = {}) {
  const dir = await mkdtemp(join(tmpdir(), 'onedoor-test-'));
  const slack = await startSlackSimulator({ rateLimits: false, ...slackOptions });
  slack.addUser({ id: 'UANN', name: 'Ann', email: ANN });
  slack.addUser({ id: 'UBOB', name: 'Bob', email: BOB });
  slack.addChannel({ id: 'C1', name: 'general', members: ['UANN', 'UBOB'] });
  slack.addChannel({ id: 'D1', kind: 'im', members: ['UANN'] });

  const place = { dataDir: join(dir, 'servers'), say: quiet };
  const startBroker = IN_CONTAINERS && servers === 'shared' ? startNatsContainer : startNats;
  const nats = servers === 'private' ? undefined : await startBroker(place);
  const postgres = servers === 'own' ? await startPostgres(place) : undefined;
  const database = servers === 'shared' ? await createDatabase() : undefined;
  const port = await freePort();
  const processes = [];
  const keys = new Map();
  slack.eventsUrl = `http://127.0.0.1:${port}/slack/events`;

  const onedoor = {
    dir,
    slack,
    nats,
    postgres,
    port,
    url: `http://127.0.0.1:${port}`,
    stores: { natsUrl: nats?.url, databaseUrl: (postgres ?? database)?.url },
    secrets: [slack.botToken, slack.signingSecret, slack.appToken, slack.clientSecret, ROOT_KEY, ...secrets],
    /** All that its processes have printed, but for the standard output of `cli`. */
    output: '',
    /** The latest `up`. */
    process: undefined,

    async write(name, text) {
      await mkdir(dirname(join(dir, name)), { recursive: true });
      await writeFile(join(dir, name), text);
    },
    configure: (more) =>
      onedoor.write(
        'onedoor.yaml',
        stringify({
          limits: { runsPerPersonPerMinute: 100_000 },
          // Or it would make up for an acknowledged message that was lost, and hide the loss.
          catchUp: false,
          slack: {
            botToken: '${SLACK_BOT_TOKEN}',
            ...(slackOptions?.socketMode
              ? { appToken: '${SLACK_APP_TOKEN}' }
              : { signingSecret: '${SLACK_SIGNING_SECRET}' }),
            apiUrl: '${SLACK_API_URL}',
          },
          ...more,
          agents: withoutRooms(more.agents ?? { echo: { owner: ANN, module: './echo.mjs' } }),
          types: withoutRooms(more.types ?? {}),
        }),
      ),

    spawn(args, options = {}) {
      const ours = nats && { NATS_URL: nats.url, DATABASE_URL: onedoor.stores.databaseUrl, ONEDOOR_SECRET: ROOT_KEY };
      const platform = {
        SLACK_BOT_TOKEN: slack.botToken,
        SLACK_SIGNING_SECRET: slack.signingSecret,
        SLACK_APP_TOKEN: slack.appToken,
        SLACK_CLIENT_SECRET: slack.clientSecret,
        SLACK_API_URL: slack.apiUrl,
      };
      const onOutput = (text) => (onedoor.output += text);
      const running = spawnCli(args, {
        cwd: dir,
        onOutput,
        ...options,
        env: { ...ours, ...platform, ...env, ...options.env },
      });
      processes.push(running);
      return running;
    },
    async up() {
      const running = onedoor.spawn(['up', '--port', String(port)]);
      onedoor.process = running;
      await waitFor(() => running.stdout.includes('is ready') || running.code !== undefined, 60_000);
      if (running.code !== undefined) throw new Error(`up ended with ${running.code}:\n${running.stderr}`);
      onedoor.stores = JSON.parse(await readFile(join(dir, '.onedoor/up.json'), 'utf8'));
      return running;
    },
    async restart(signal = 'SIGTERM') {
      await onedoor.process.stop(signal);
      return onedoor.up();
    },
    /** Runs a command to its end, and gives `{ code, stdout, stderr }`. */
    async cli(args, options = {}) {
      const ended = await onedoor.spawn(args, { ...options, onOutput: quiet }).closed;
      onedoor.output += ended.stderr;
      return ended;
    },
    /** A personal key for an email address, or any key from the flags of `keys create`. */
    keyFor(holder) {
      const flags = typeof holder === 'string' ? ['--user', holder] : holder;
      const make = async () => {
        const { code, stdout, stderr } = await onedoor.cli(['keys', 'create', ...flags]);
        if (code !== 0) throw new Error(stderr);
        onedoor.secrets.push(stdout.trim());
        return stdout.trim();
      };
      if (!keys.has(flags.join())) keys.set(flags.join(), make());
      return keys.get(flags.join());
    },
    /** A request to /api/v1, as Ann unless `as` says otherwise. Gives `{ status, headers, body }`. */
    async api(method, path, body, { as = ANN, headers } = {}) {
      const response = await fetch(`${onedoor.url}/api/v1${path}`, {
        method,
        headers: {
          authorization: `Bearer ${await onedoor.keyFor(as)}`,
          ...(body && { 'content-type': 'application/json' }),
          ...headers,
        },
        body: body && (typeof body === 'string' || body instanceof Uint8Array ? body : JSON.stringify(body)),
      });
      const text = await response.text();
      onedoor.output += response.ok ? '' : text;
      return { status: response.status, headers: response.headers, body: text && JSON.parse(text) };
    },
    run: async (body, options) => (await onedoor.api('POST', '/runs', body, options)).body,
    /** Waits until a run has this status, and gives it. */
    runWhen: (runId, status, options) =>
      waitFor(async () => {
        const { body } = await onedoor.api('GET', `/runs/${runId}`, undefined, options);
        return body.status === status && body;
      }, 50_000),

    /** Says something in Slack, and gives its ts once it is acknowledged. */
    async say(text, where = {}) {
      const { ts, acknowledged } = slack.say({ channel: 'C1', user: 'UANN', text, ...where });
      if (!(await acknowledged)) throw new Error(`Not acknowledged: ${text}`);
      return ts;
    },
    mention: (text, where) => onedoor.say(`<@${slack.botUserId}> ${text}`, where),
    /** Waits until a thread has this many finished replies, and gives the text of all that it has. */
    async replies(threadTs, count = 1, channel = 'C1') {
      const finished = () => slack.replies(channel, threadTs).filter(isFinished);
      await waitFor(() => finished().length >= count);
      return finished().map(({ text }) => text);
    },

    query: (text, values) => withConnection(onedoor.stores.databaseUrl, (query) => query(text, values)),
    rows: async (table) => (await onedoor.query(`select data from ${table} order by key`)).map(({ data }) => data),
    commits: () =>
      withLog(onedoor.stores.natsUrl, async (log) => (await messagesOf(log, 'EVENTS')).map((text) => JSON.parse(text))),
    events: async (type) =>
      (await onedoor.commits()).flatMap(({ events }) => events).filter((event) => event.type === type),
    /** Waits until all that was stored so far has been decided, run and delivered, so that "nothing more" can be asserted. */
    async settle() {
      await withLog(onedoor.stores.natsUrl, async (log) => {
        const barrier = (to, body) =>
          log.commands.submit(to, { key: `barrier:${crypto.randomUUID()}`, body }, AbortSignal.timeout(30_000));
        await barrier('coordinator', { type: 'input.ignore', reason: 'A test waits here.' });
      });
      const unfinished = "select 1 from runs where status in ('queued', 'running')";
      await waitFor(async () => (await onedoor.query(unfinished)).length === 0);
      const events = (await onedoor.commits()).flatMap((commit) => commit.events);
      const ofType = (wanted) => events.filter(({ type }) => type === wanted);
      const ended = ofType('preview.ended').length;
      if (ofType('preview.closed').length < ended) {
        await waitFor(async () => (await onedoor.events('preview.closed')).length >= ended);
      }
      const requested = ofType('delivery.requested').map(({ deliveryId }) => `${deliveryId}.0`);
      const done =
        "select count(*) filter (where key = any($1))::int as accepted, count(*) filter (where status in ('waiting', 'sending', 'checking'))::int as open from parts";
      await waitFor(async () => {
        const [{ accepted, open }] = await onedoor.query(done, [requested]);
        return accepted === requested.length && open === 0;
      });
    },

    async verify() {
      const rows = await expectReplayToMatch(onedoor.stores);
      await expectNoSecretsIn(onedoor.stores, rows, onedoor.output, onedoor.secrets);
    },
    async close() {
      await Promise.all(processes.map((running) => running.stop(servers === 'private' ? 'SIGTERM' : 'SIGKILL')));
      await Promise.all([slack.close(), nats?.stop(), postgres?.stop(), database?.drop()]);
      await rm(dir, { recursive: true, force: true });
    },
  };

  await onedoor.write('echo.mjs', ECHO);
  if (config) await onedoor.configure(config);
  if (folder) await cp(folder, dir, { recursive: true });
  for (const [name, text] of Object.entries(files)) await onedoor.write(name, text);
  if (start) await onedoor.up().catch((error) => onedoor.close().then(() => Promise.reject(error)));
  return onedoor;
}

/** Every end-to-end test ends by replaying its log into an empty database, and by searching for secrets. */
async function finishTest(onedoor, task) {
  if (task.result?.state === 'fail') console.error(onedoor.output.slice(-6000));
  else await onedoor.verify();
}

/** For one test. */
export async function startOnedoor(options) {
  const onedoor = await create(options);
  onTestFinished(({ task }) => finishTest(onedoor, task).finally(onedoor.close));
  return onedoor;
}

/** For every test of a file or a `describe`. The options may come from an async function. Use it through `current`. */
export function shareOnedoor(options) {
  const shared = { current: undefined };
  beforeAll(async () => {
    shared.current = await create(typeof options === 'function' ? await options() : options);
  });
  afterEach(({ task }) => finishTest(shared.current, task));
  afterAll(() => shared.current?.close());
  return shared;
}
