import { setTimeout as sleep } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import type { Config } from '@onedoor/config';
import type { Health } from '@onedoor/contracts';
import { openDatabase } from '@onedoor/db';
import { answerRollCalls, connectLog, type Log, watchCapacity } from '@onedoor/log';
import { Installations } from '@onedoor/slack';
import { type Logger, startTracing } from '@onedoor/telemetry';
import { type Address, createHttpServer, listen } from './http-server.ts';
import type { Lifetime } from './lifetime.ts';
import { NEEDS } from './needs.ts';
import { platformsOf } from './platforms.ts';
import type { Stores } from './running-up.ts';
import { DEFAULT_HOST, DEFAULT_PORT, type Service } from './service-names.ts';
import { STARTERS, type Started } from './services.ts';

const LAST_REQUESTS_MS = 3000;

export interface MetricsFlags {
  metricsPort?: number;
  metricsHost: string;
}

export interface SystemOptions {
  services: readonly Service[];
  stores: Stores;
  address: Address | undefined;
  metrics: MetricsFlags;
  config(): Config;
  logger: Logger;
  lifetime: Lifetime;
  /** Runs before any input is taken. */
  prepare?(log: Log): Promise<void>;
}

export interface System {
  log: Log;
  url: string;
  isReady(): boolean;
  reload(): void;
}

/** Starts some of the services in this process, on one connection and one port. */
export async function startSystem({
  services,
  stores,
  address,
  metrics: { metricsPort, metricsHost },
  config,
  logger,
  lifetime,
  prepare,
}: SystemOptions): Promise<System> {
  // By default a heap may grow to four times what is in use. Less than this costs turns a second.
  setFlagsFromString('--heap-growing-percent=100');
  const { size: sizeBytes, replicas } = config().storage;
  const { natsUrl, databaseUrl, rootKey } = stores;
  const { environment } = config();
  const flushTraces = await startTracing(services.length > 1 ? 'onedoor' : `onedoor-${services}`, environment, logger);
  lifetime.defer(() => flushTraces?.());
  const log = await connectLog({
    url: natsUrl,
    files: environment,
    storage: { sizeBytes, replicas },
    rootKey,
    logger,
    patienceMs: Infinity,
  });
  lifetime.defer(() => log.close());
  const db = openDatabase(databaseUrl);
  lifetime.defer(() => db.destroy());
  await prepare?.(log);
  const installations = new Installations(log.secrets);
  const followInstallations = async (): Promise<void> =>
    config().slack?.clientId && services.some((name) => NEEDS[name].rootKey) ? installations.follow() : undefined;
  await followInstallations();

  const started = new Map<Service, Started>();
  const health = (): Record<string, Health> =>
    Object.fromEntries(
      [...started].map(([name, service]) => [
        name,
        lifetime.isEnding() ? { ready: false, state: 'stopping' } : service.health(),
      ]),
    );
  answerRollCalls(log, started);
  if (metricsPort !== undefined) {
    const server = await (await import('./metrics-server.ts')).createMetricsServer({ log, db, services: started });
    lifetime.defer(() => server.close());
    await listen(server, { host: metricsHost, port: metricsPort }, '--metrics-');
  }
  const door = await watchCapacity(log);
  lifetime.defer(door.stop);
  const app = createHttpServer(health);
  lifetime.defer(() => Promise.race([app.close(), sleep(LAST_REQUESTS_MS)]));

  let url = `http://${DEFAULT_HOST}:${DEFAULT_PORT}`;
  const publicUrl = (): string => config().url ?? url;
  const setting = {
    log,
    db,
    databaseUrl,
    logger,
    app,
    door,
    config,
    platforms: platformsOf(config, installations, log, publicUrl),
    installations,
    url: publicUrl,
  };
  const start = async (name: Service): Promise<void> => {
    const service = await STARTERS[name]({ ...setting, onFatal: lifetime.fail });
    started.set(name, service);
    lifetime.defer(() => service.stop());
  };

  // The port comes first, so that a clash ends the start before any work is taken up.
  const [serving, working] = [services.filter(hasRoutes), services.filter((name) => !hasRoutes(name))];
  for (const name of serving) await start(name);
  for (const name of working)
    started.set(name, { health: () => ({ ready: false, state: 'starting' }), stop: async () => {} });
  const listening = address && (await listen(app, address));
  if (listening && services.includes('web')) url = listening;
  for (const name of working.toReversed()) await start(name);

  return {
    log,
    url: listening ?? url,
    isReady: () => Object.values(health()).every(({ ready }) => ready),
    reload() {
      followInstallations().catch(lifetime.fail);
      for (const service of started.values()) service.reload?.();
    },
  };
}

export function hasRoutes(service: Service): boolean {
  return service === 'web' || service.startsWith('ingress-');
}
