import { fileURLToPath } from 'node:url';
import type { RunningService } from '@onedoor/contracts';
import { LINK_READERS } from './links.ts';
import { ROOM_NAME_RULES, SUBSCRIBING_PLATFORMS } from './platforms.ts';
import { withRetention } from './retention.ts';
import { SERVICE_NAMES, type Service } from './service-names.ts';
import type { Setting } from './setting.ts';
import { workerEnvironment } from './worker-environment.ts';

export interface Started extends RunningService {
  /** The config, or a file that it names, has changed. */
  reload?(): void;
}

/** Each loads only when it is started. */
export const STARTERS: Record<Service, (setting: Setting) => Promise<Started>> = {
  coordinator: async (setting) =>
    withRetention(setting, (await import('@onedoor/coordinator')).startCoordinator(setting)),

  scheduler: async (setting) => (await import('@onedoor/scheduler')).startScheduler(setting, setting.platforms),

  async 'channel-provisioner'(setting) {
    const { startProvisioner } = await import('@onedoor/channel-provisioner');
    const { config, installations } = setting;
    return startProvisioner(
      setting,
      setting.platforms,
      ROOM_NAME_RULES,
      {
        catchUpAgeMs: () => (config().catchUp.enabled ? config().catchUp.maxAge : undefined),
        forget: (_platform, workspace, endedAtMs) => installations.forget(workspace, endedAtMs),
      },
      SUBSCRIBING_PLATFORMS,
    );
  },

  outbox: async (setting) => (await import('./outbox.ts')).startOutboxWithEmail(setting),

  async runner({ log, db, logger, platforms, config, url }) {
    const { startRunner } = await import('@onedoor/runner');
    return startRunner({
      ...{ log, db, logger, platforms },
      workerPath: fileURLToPath(new URL('worker.js', import.meta.url)),
      workerEnvironment: () => workerEnvironment(config()),
      describe: () => ({ configFile: config().file, url: url(), platforms: config().definitions.settings.platforms }),
    });
  },

  'ingress-slack': async (setting) => (await import('@onedoor/ingress-slack')).startSlackIngress(setting.app, setting),

  'ingress-gchat': async (setting) => (await import('@onedoor/ingress-gchat')).startGchatIngress(setting.app, setting),

  async web(setting) {
    const { app, log, db, door, logger, config, url } = setting;
    const { watchDatabase, webRoutes } = await import('@onedoor/web');
    const database = watchDatabase(db);
    app.register(webRoutes, {
      log,
      db,
      door,
      logger,
      url,
      signIn: () => config().signIn,
      webhookSecret: (workflowId) => config().webhookSecrets.get(workflowId),
      linkReaders: LINK_READERS,
      connectors: (await import('./connectors.ts')).connectorsOf(setting),
      services: SERVICE_NAMES,
      consoleFolder: fileURLToPath(new URL('console', import.meta.url)),
    });
    return {
      health: () => (database.health().ready ? door.health() : database.health()),
      stop: database.stop,
    };
  },
};
