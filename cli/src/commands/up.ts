import { randomUUID } from 'node:crypto';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Config, DEFAULT_CONFIG_FILE, loadConfig, sealCredentials } from '@onedoor/config';
import { type Command, type CommandOf, messageOf, OnedoorError, signInLink } from '@onedoor/contracts';
import { endpointOf } from '@onedoor/gchat';
import type { Log } from '@onedoor/log';
import { lockDataDir, type PrivateServer, type ServerOptions, startNats, startPostgres } from '@onedoor/servers';
import { createLogger } from '@onedoor/telemetry';
import { print, remark } from '../output.ts';
import { watchSources } from '../system/config-watcher.ts';
import { type Lifetime, runUntilStopped } from '../system/lifetime.ts';
import { announceUp, makeRootKey, readRootKey, type Stores, withdrawUp } from '../system/running-up.ts';
import { DEFAULT_DATA_DIR, SERVICE_NAMES } from '../system/service-names.ts';
import { type MetricsFlags, type System, startSystem } from '../system/start-system.ts';

const READY_POLL_MS = 20;

interface UpOptions extends MetricsFlags {
  config?: string;
  data?: string;
  port: number;
  host: string;
}

type Application = Command<CommandOf<'config.apply'>> & { key: string };

export async function up(options: UpOptions): Promise<void> {
  const dataDir = resolve(options.data ?? DEFAULT_DATA_DIR);
  const configFile = resolve(options.config ?? DEFAULT_CONFIG_FILE);
  const logger = createLogger('terminal');
  let config = loadConfig({ file: options.config, runsAgents: true });

  async function start(lifetime: Lifetime): Promise<void> {
    const lock = await lockDataDir(dataDir);
    lifetime.defer(() => lock.release());
    withdrawUp(dataDir);
    const stores = await startStores(config, dataDir, lifetime);

    let first: Application | undefined;
    const system = await startSystem({
      ...{
        services: SERVICE_NAMES,
        stores,
        address: options,
        metrics: options,
        config: () => config,
        logger,
        lifetime,
      },
      // Stored before the door opens, so that no message is decided before its agent exists.
      async prepare(log) {
        first = await applicationOf(config, log);
        await log.commands.store('coordinator', first);
      },
    });
    announceUp(dataDir, {
      pid: process.pid,
      url: system.url,
      publicUrl: config.url,
      natsUrl: stores.natsUrl,
      databaseUrl: stores.databaseUrl,
      configFile,
    });
    lifetime.defer(() => withdrawUp(dataDir));
    lifetime.defer(watchSources(config.sources, () => reload(system)));

    while (!system.isReady()) await sleep(READY_POLL_MS);
    if (first) await apply(system.log, first);
    const link = signInLink(config.url ?? system.url, system.log.secrets, { kind: 'operator' }, Date.now());
    print(
      `${welcome(config, system.url, options.data)}\nOpen the console. This link works once, and "sign-in" makes more:\n  ${link}\n`,
    );
  }

  async function reload(system: System): Promise<string[]> {
    try {
      // Once there has been a file, a missing one is a bad save, not a wish for the guide.
      const next = loadConfig({
        file: config.file ? (options.config ?? DEFAULT_CONFIG_FILE) : undefined,
        runsAgents: true,
      });
      const changes = await apply(system.log, await applicationOf(next, system.log));
      config = next;
      system.reload();
      logger.info(`Reloaded the config${changes.length > 0 ? `: ${changes.join(', ')}` : ''}`);
    } catch (error) {
      logger.error(`The last good config stays in force.\n${messageOf(error)}`);
    }
    return config.sources;
  }

  await runUntilStopped(start, () => remark('Stopping. Work in hand is finished first; Ctrl-C again stops at once.'));
}

async function applicationOf(config: Config, log: Log): Promise<Application> {
  const definitions = await sealCredentials(config.definitions, log.secrets);
  return { key: `apply:${randomUUID()}`, body: { type: 'config.apply', definitions, dryRun: false } };
}

async function apply(log: Log, application: Application): Promise<string[]> {
  const outcome = await log.commands.submit<{ changes: string[] }>(
    'coordinator',
    application,
    new AbortController().signal,
  );
  if ('refused' in outcome) throw new OnedoorError('config.refused', outcome.message);
  return outcome.result.changes;
}

async function startStores({ environment }: Config, dataDir: string, lifetime: Lifetime): Promise<Stores> {
  const own = async (start: (options: ServerOptions) => Promise<PrivateServer>): Promise<string> => {
    const starting = start({ dataDir, say: remark });
    lifetime.defer(async () => (await starting).stop());
    return (await starting).url;
  };
  const [natsUrl, databaseUrl] = await Promise.all([
    environment.NATS_URL || own(startNats),
    environment.DATABASE_URL || own(startPostgres),
  ]);
  return { natsUrl, databaseUrl, rootKey: environment.ONEDOOR_SECRET || readRootKey(dataDir) || makeRootKey(dataDir) };
}

function welcome(
  { file, slack, gchat, definitions, url: publicUrl }: Config,
  url: string,
  data: string | undefined,
): string {
  const cli = process.env.npm_lifecycle_event ? 'npm run -s onedoor --' : 'onedoor';
  const where = data ? ` --data ${data}` : '';
  const [firstAgent, first] = Object.entries(definitions.agents)[0] ?? [];
  const agent = definitions.settings.defaultAgent || !firstAgent ? '' : ` --agent ${firstAgent}`;
  return [
    `\nOnedoor is ready at ${url}`,
    file
      ? `Agents: ${Object.keys(definitions.agents).join(', ') || 'none yet'}`
      : `There is no ${DEFAULT_CONFIG_FILE}, so the built-in guide answers.`,
    '\nNext, in another terminal:',
    `  Ask something    ${cli} ask${where}${agent} "hello"`,
    `  Get an API key   ${cli} keys create${where} --user ${file && first ? first.owner : 'you@example.com'}`,
    slack?.appToken
      ? '  Slack is connected over Socket Mode'
      : slack
        ? `  Slack sends to   ${(publicUrl ?? url).replace(/\/$/, '')}/slack/events`
        : '  Connect Slack    docs/slack.md',
    ...(gchat
      ? [
          `  Google Chat      ${gchat.connection === 'http' ? `sends to ${endpointOf(publicUrl ?? url)}` : `publishes to ${gchat.topic}`}`,
        ]
      : []),
    '',
  ].join('\n');
}
