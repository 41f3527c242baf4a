import { readFile, writeFile } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { run, startNats } from '@onedoor/servers';
import { stringify } from 'yaml';
import { CLI } from '../paths.ts';
import { createDriver } from '../slack/driver.ts';
import { type StandIn, startStandIn } from '../slack/stand-in.ts';
import { type Place, SYSTEMS, type System } from './catalog.ts';
import { cleanEnv, freePort, startProcess } from './process.ts';
import { createRunsClient, type RunsClient } from './runs-client.ts';

export const OWNER = 'ann@example.com';
const ECHO = 'export default async (turn) => `You said: ${turn.text}`;';
const CONFIG = {
  limits: { runsPerPersonPerMinute: 10_000_000 },
  agents: { bench: { owner: OWNER, module: './agent.mjs' } },
  slack: { botToken: '${SLACK_BOT_TOKEN}', signingSecret: '${SLACK_SIGNING_SECRET}', apiUrl: '${SLACK_API_URL}' },
};

export interface Onedoor extends System, Pick<StandIn, 'streams' | 'replies'> {
  /** A client of `POST /api/v1/runs`, with a new key. */
  api(): Promise<RunsClient>;
  stores(): Promise<{ pid: number; url: string; natsUrl: string; databaseUrl: string }>;
  dir: string;
  url: string;
  stop(): Promise<void>;
  /** Starts again, on the same data and port, and waits until it is ready. */
  up(): Promise<void>;
  /** While it is stopped: runs NATS and the Slack ingress alone, on the same data and port, during `work`. */
  withIngressAlone(work: () => Promise<unknown>): Promise<void>;
}

/** The built `onedoor up`, with its private servers. */
export async function startOnedoor(
  place: Place,
  { agent = ECHO, config, profileDir }: { agent?: string; config?: object; profileDir?: string },
): Promise<Onedoor> {
  const { scope, dir } = place;
  const { title } = SYSTEMS.onedoor;
  await writeFile(join(dir, 'onedoor.yaml'), stringify({ ...CONFIG, ...config }));
  await writeFile(join(dir, 'agent.mjs'), agent);
  const standIn = await startStandIn(title, scope);
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;

  let starts = 0;
  function up(): Promise<() => Promise<void>> {
    // Node 20 refuses these flags in NODE_OPTIONS.
    const profiling = profileDir
      ? [
          '--cpu-prof',
          `--cpu-prof-dir=${resolve(profileDir)}`,
          `--cpu-prof-name=${basename(dir)}-${++starts}.cpuprofile`,
        ]
      : [];
    const args = [...profiling, CLI, 'up', '--port', String(port)];
    return startProcess({ title, program: process.execPath, args, env: standIn.env, ready: /is ready/ }, place);
  }
  let stop = await up();

  return {
    name: 'onedoor',
    dir,
    url,
    slack: createDriver(title, url, standIn, scope),
    streams: standIn.streams,
    replies: standIn.replies,
    async api() {
      const options = { cwd: dir, env: { ...cleanEnv(), ...standIn.env } };
      const key = await run(process.execPath, [CLI, 'keys', 'create', '--user', OWNER], options);
      return createRunsClient(url, key.trim(), scope);
    },
    stores: async () => JSON.parse(await readFile(join(dir, '.onedoor/up.json'), 'utf8')),
    stop: () => stop(),
    async up() {
      stop = await up();
    },
    async withIngressAlone(work) {
      const nats = await startNats({ dataDir: join(dir, '.onedoor'), say: console.error });
      scope.defer(nats.stop);
      const [args, env] = [
        [CLI, 'serve', 'ingress-slack', '--port', String(port)],
        { ...standIn.env, NATS_URL: nats.url },
      ];
      const stopIngress = await startProcess({ title, program: process.execPath, args, env, ready: /started/ }, place);
      await work();
      await stopIngress();
      await nats.stop();
    },
  };
}
