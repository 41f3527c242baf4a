import { loadConfig } from '@onedoor/config';
import { OnedoorError } from '@onedoor/contracts';
import { createLogger } from '@onedoor/telemetry';
import { runUntilStopped } from '../system/lifetime.ts';
import { NEEDS } from '../system/needs.ts';
import { DEFAULT_PORT, type Service } from '../system/service-names.ts';
import { hasRoutes, type MetricsFlags, startSystem } from '../system/start-system.ts';

interface ServeOptions extends MetricsFlags {
  config?: string;
  port?: number;
  host: string;
}

export async function serve(service: Service, options: ServeOptions): Promise<void> {
  const { secrets, database, rootKey } = NEEDS[service];
  const config = loadConfig({ file: options.config, runsAgents: service === 'runner', secrets });
  const required = (name: string): string => {
    const value = config.environment[name];
    if (value) return value;
    throw new OnedoorError(
      'cli.unset_variable',
      `The ${service} service needs ${name}. Set it, or use "onedoor up", which makes its own.`,
    );
  };
  const stores = {
    natsUrl: required('NATS_URL'),
    databaseUrl: database ? required('DATABASE_URL') : '',
    rootKey: (rootKey && config.environment.ONEDOOR_SECRET) || undefined,
  };
  const port = options.port ?? (hasRoutes(service) ? DEFAULT_PORT : undefined);
  const address = port === undefined ? undefined : { host: options.host, port };
  const logger = createLogger('json');

  await runUntilStopped(
    async (lifetime) => {
      const { url } = await startSystem({
        services: [service],
        stores,
        address,
        metrics: options,
        config: () => config,
        logger,
        lifetime,
      });
      logger.info({ service, url: address && url }, 'started');
    },
    () => logger.info({ service }, 'stopping'),
  );
}
