import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from '@onedoor/telemetry';
import type { SocketConnection, SocketSettings } from './socket-connection.ts';
import type { Taken } from './take-payload.ts';

const FIRST_PAUSE_MS = 250;
const MAX_PAUSE_MS = 30_000;
/** A connection that ends sooner counts as a failure, so that one that Slack keeps dropping is not reopened in a loop. */
const STABLE_AFTER_MS = 10_000;

export interface SocketOptions extends SocketSettings {
  expectedConnections: number;
  logger: Logger;
  take(payload: unknown): Promise<Taken>;
  /** It went up or down. `missed` if payloads may have been lost. */
  onChange(missed: boolean): void;
}

interface Delivery {
  envelope_id?: string;
  body: unknown;
  ack(answer?: object): Promise<void>;
}

/** Keeps one connection to Slack open, for as long as it runs. */
export class SocketMode {
  downBecause: string | undefined = 'the socket is connecting';
  readonly #options: SocketOptions;
  readonly #stopping = new AbortController();
  readonly #open = new Set<SocketConnection>();
  readonly #inHand = new Set<Promise<void>>();

  constructor(options: SocketOptions) {
    this.#options = options;
    void this.#supervise();
  }

  async stop(): Promise<void> {
    this.#stopping.abort();
    await Promise.all(this.#inHand);
    await Promise.all([...this.#open].map((connection) => connection.close()));
  }

  async #supervise(): Promise<void> {
    const { signal } = this.#stopping;
    const { SocketConnection: Connection } = await import('./socket-connection.ts');
    let retiring: SocketConnection | undefined;
    for (let failures = 0; !signal.aborted; failures++) {
      const startedAtMs = Date.now();
      const connection = new Connection(this.#options);
      this.#open.add(connection.on('slack_event', (delivery: Delivery) => this.#receive(delivery)));
      const fault = await connection.open();
      const overlapped = !fault && retiring?.websocket?.isActive() === true;
      if (retiring) void this.#close(retiring);
      if (!fault) this.#greeted(connection.count - (retiring ? 1 : 0), !overlapped);

      const ending = fault ?? (await connection.ended);
      if (signal.aborted) return;
      retiring = 'planned' in ending ? connection : undefined;
      if (!retiring) void this.#close(connection);
      if (!retiring && ending.cause !== this.downBecause)
        this.#options.logger.warn(`Socket Mode is down: ${ending.cause}.`);
      this.downBecause = ending.cause;
      this.#options.onChange(!retiring);

      if (!fault && Date.now() - startedAtMs > STABLE_AFTER_MS) failures = 0;
      const pauseMs = Math.max(fault?.retryAfterMs ?? 0, Math.min(FIRST_PAUSE_MS * 2 ** failures, MAX_PAUSE_MS));
      await sleep(retiring ? FIRST_PAUSE_MS : pauseMs, undefined, { signal }).catch(() => {});
    }
  }

  #greeted(count: number, missed: boolean): void {
    const { logger, expectedConnections, onChange } = this.#options;
    if (count > expectedConnections) {
      logger.warn(
        { connections: count },
        `Slack reports ${count} connections for this app, not ${expectedConnections}. Another deployment with the same app takes a share of the messages: stop it, or set slack.connections to the number of ingress replicas.`,
      );
    }
    this.downBecause = undefined;
    onChange(missed);
  }

  /** What is not acknowledged, Slack sends again. */
  #receive({ envelope_id: id, body, ack }: Delivery): void {
    if (!id || this.#stopping.signal.aborted) return;
    const handling = this.#options
      .take(body)
      .then((taken) => ('fault' in taken ? undefined : ack(taken.answer)))
      .catch(() => {})
      .finally(() => this.#inHand.delete(handling));
    this.#inHand.add(handling);
  }

  async #close(connection: SocketConnection): Promise<void> {
    await Promise.all(this.#inHand);
    await connection.close();
    this.#open.delete(connection);
  }
}
