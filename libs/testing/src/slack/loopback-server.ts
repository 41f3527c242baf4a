import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';

const HOST = '127.0.0.1';

/** An HTTP server that can stop, and start again on the same port. */
export class LoopbackServer {
  // Closing an idle connection as a client reuses it would be a fault that no test asked for.
  readonly http = createServer({ keepAliveTimeout: 0 });
  #port = 0;

  get origin(): string {
    return `http://${HOST}:${this.#port}`;
  }

  async start(): Promise<void> {
    if (this.http.listening) return;
    await once(this.http.listen(this.#port, HOST), 'listening');
    this.#port = (this.http.address() as AddressInfo).port;
  }

  async stop(): Promise<void> {
    if (!this.http.listening) return;
    const closed = once(this.http.close(), 'close');
    this.http.closeAllConnections();
    await closed;
  }
}
