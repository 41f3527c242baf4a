import type { Config } from '@onedoor/config';
import type { RunningService } from '@onedoor/contracts';
import { connectApp, createTokenCheck, endpointOf, GCHAT } from '@onedoor/gchat';
import { type ConnectionWatch, type Door, type Log, watchConnection } from '@onedoor/log';
import type { Logger } from '@onedoor/telemetry';
import type { FastifyInstance } from 'fastify';
import { type Entrance, gchatEventsRoute } from './events-route.ts';
import { Puller } from './puller.ts';

export interface IngressOptions {
  log: Log;
  door: Door;
  logger: Logger;
  config(): Config;
  url(): string;
}

export async function startGchatIngress(
  server: FastifyInstance,
  { log, door, config, url, logger: parent }: IngressOptions,
): Promise<RunningService & { reload(): void }> {
  // People's addresses are kept sealed. Without the root key this fails now, and not at the first message.
  if (config().gchat) log.secrets.sign('gchat-people', '');
  const logger = parent.child({ service: 'ingress-gchat' });
  let entrance: Entrance | undefined;
  let puller: Puller | undefined;
  let settings: string | undefined;

  // Where mentions come over HTTP, they are answered even while pulling fails.
  const deafBecause = (): string | undefined =>
    config().gchat?.connection === 'pubsub' ? puller?.downBecause : undefined;
  const connection: ConnectionWatch = watchConnection(log, {
    platform: GCHAT,
    state() {
      if (door.closedBecause()) connection.noteGap();
      return entrance && { via: puller ? 'pull' : 'http', cause: door.closedBecause() ?? puller?.downBecause };
    },
    workspaces: () => [{}],
  });

  function reload(): void {
    const { gchat } = config();
    if (JSON.stringify(gchat ?? null) === settings) return;
    settings = JSON.stringify(gchat ?? null);
    void puller?.stop();
    entrance = gchat && { log, door, app: connectApp(gchat, log.secrets, url), checkToken: createTokenCheck(gchat) };
    puller = entrance && gchat?.subscription ? new Puller(entrance, gchat.subscription, logger) : undefined;
    connection.noteGap();
    // We hear nothing until the port is open, and a catch-up that began sooner would leave a gap.
    if (server.server.listening) void connection.report();
  }

  server.register(gchatEventsRoute, {
    entrance: () => entrance,
    endpoint: () => endpointOf(url()),
    onFault: connection.noteGap,
    logger,
  });
  server.addHook('onListen', connection.report);
  reload();

  return {
    reload,
    health: () => (deafBecause() ? { ready: false, state: `down: ${deafBecause()}` } : door.health()),
    async stop() {
      await puller?.stop();
      await connection.stop();
    },
  };
}
