import { setTimeout as sleep } from 'node:timers/promises';
import { openingFault } from '@onedoor/slack';
import { LogLevel, type Logger as SlackLogger, SocketModeClient } from '@slack/socket-mode';
import { z } from 'zod';

const OPEN_TIMEOUT_MS = 10_000;
const CLOSE_TIMEOUT_MS = 1500;

const Notice = z.object({
  type: z.enum(['hello', 'disconnect']),
  reason: z.string().optional(),
  num_connections: z.number().optional(),
});

export interface SocketSettings {
  appToken: string;
  apiUrl: string;
}

/** How a connection stopped being the one to rely on. After a `planned` end it still delivers for a moment. */
export interface Ending {
  cause: string;
  planned?: boolean;
}

// The client's own lines would bypass our log, and its debug lines hold what people wrote.
const quiet = (): void => {};
const SILENT: SlackLogger = {
  ...{ debug: quiet, info: quiet, warn: quiet, error: quiet, setLevel: quiet, setName: quiet },
  getLevel: () => LogLevel.ERROR,
};

/** One WebSocket, never reopened: the client's own reconnecting gives up on some faults, by ending the process. */
export class SocketConnection extends SocketModeClient {
  readonly ended: Promise<Ending>;
  /** How many connections the app had when Slack greeted this one. */
  count = 0;
  #end: (ending: Ending) => void = quiet;

  constructor({ appToken, apiUrl }: SocketSettings) {
    super({
      appToken,
      autoReconnectEnabled: false,
      logger: SILENT,
      clientOptions: {
        slackApiUrl: apiUrl,
        retryConfig: { retries: 0 },
        rejectRateLimitedCalls: true,
        timeout: OPEN_TIMEOUT_MS,
      },
    });
    this.ended = new Promise((resolve) => (this.#end = resolve));
    this.on('disconnected', () => this.#end({ cause: 'the socket closed, or stopped answering pings' }));
  }

  /** Resolves at Slack's `hello`, or with the reason why none came. */
  async open(): Promise<{ cause: string; retryAfterMs?: number } | undefined> {
    const timer = setTimeout(() => this.#end({ cause: 'Slack did not greet the socket' }), OPEN_TIMEOUT_MS);
    const greeted = this.start().then(
      () => undefined,
      (error) => (error ? openingFault(error) : this.ended),
    );
    return Promise.race([greeted, this.ended]).finally(() => clearTimeout(timer));
  }

  async close(): Promise<void> {
    this.#end({ cause: 'it was closed' });
    await Promise.race([this.disconnect(), sleep(CLOSE_TIMEOUT_MS, undefined, { ref: false })]);
  }

  protected override async onWebSocketMessage(
    ...frame: Parameters<SocketModeClient['onWebSocketMessage']>
  ): Promise<void> {
    try {
      const notice = Notice.safeParse(JSON.parse(String(frame[0]))).data;
      this.count = notice?.num_connections ?? this.count;
      if (notice?.type === 'disconnect') this.#end(endingOf(notice.reason));
      else await super.onWebSocketMessage(...frame);
    } catch {
      // A frame that cannot be read cannot be acknowledged, so Slack sends it again.
    }
  }
}

function endingOf(reason: string | undefined): Ending {
  if (reason === 'warning' || reason === 'refresh_requested')
    return { cause: 'Slack asked for a new connection', planned: true };
  if (reason === 'link_disabled') return { cause: "Socket Mode was switched off. Switch it on in the app's settings" };
  return { cause: `Slack ended the connection (${reason?.slice(0, 80)})` };
}
