import type { RunningService } from '@onedoor/contracts';
import { type ConnectionWatch, type Door, watchConnection } from '@onedoor/log';
import { SLACK } from '@onedoor/slack';
import type { FastifyInstance } from 'fastify';
import { slackEventsRoute } from './events-route.ts';
import { type InstallOptions, slackInstallRoutes } from './install-routes.ts';
import { SocketMode } from './socket-mode.ts';
import { type Intake, takePayload } from './take-payload.ts';

export async function startSlackIngress(
  app: FastifyInstance,
  options: InstallOptions & { door: Door },
): Promise<RunningService & { reload(): void }> {
  const { log, door, installations, config } = options;
  const logger = options.logger.child({ service: 'ingress-slack' });
  let socket: SocketMode | undefined;
  let settings: string | undefined;

  const downBecause = (): string | undefined => door.closedBecause() ?? socket?.downBecause;
  const connection: ConnectionWatch = watchConnection(log, {
    platform: SLACK,
    state() {
      if (door.closedBecause()) connection.noteGap();
      return config().slack && { via: socket ? 'socket' : 'http', cause: downBecause() };
    },
    workspaces: () =>
      config().slack?.botToken
        ? [{}]
        : installations.all().map(({ workspace, installedAtMs }) => ({ workspace, installedAtMs })),
  });
  const intake: Intake = {
    log,
    door,
    installations: () => (config().slack?.botToken ? undefined : installations),
    onFault: connection.noteGap,
  };

  function reload(): void {
    const { slack } = config();
    if (JSON.stringify(slack ?? null) === settings) return;
    settings = JSON.stringify(slack ?? null);
    void socket?.stop();
    socket = slack?.appToken
      ? new SocketMode({
          ...{ appToken: slack.appToken, apiUrl: slack.apiUrl, expectedConnections: slack.connections, logger },
          take: (payload) => takePayload(intake, payload),
          onChange(missed) {
            if (missed) connection.noteGap();
            void connection.report();
          },
        })
      : undefined;
    connection.noteGap();
    // Over HTTP we hear nothing until the port is open, and a catch-up that began sooner would leave a gap.
    if (app.server.listening) void connection.report();
  }

  app.register(slackEventsRoute, { ...intake, logger, signingSecret: () => config().slack?.signingSecret });
  app.register(slackInstallRoutes, { ...options, logger });
  app.addHook('onListen', connection.report);
  reload();

  return {
    reload,
    health: () => (socket?.downBecause ? { ready: false, state: `down: ${downBecause()}` } : door.health()),
    async stop() {
      await socket?.stop();
      await connection.stop();
    },
  };
}
