import { randomUUID } from 'node:crypto';
import type { Server } from 'node:http';
import { type WebSocket, WebSocketServer } from 'ws';
import { type EventResponse, LateAnswerError, type Signing } from './signed-post.ts';
import type { Wire } from './wire-shapes.ts';
import type { Workspace } from './workspace.ts';

const ACKNOWLEDGE_WITHIN_MS = 3000;

/** Socket Mode, from Slack's side. */
export class Sockets {
  /** How many connections there have ever been. */
  opened = 0;
  /** How many of them the app ended with a close frame. */
  closedCleanly = 0;
  readonly #server: WebSocketServer;
  readonly #workspace: Workspace;
  readonly #tickets = new Set<string>();
  readonly #greeted = new Set<WebSocket>();
  readonly #deaf = new WeakSet<WebSocket>();
  readonly #waiting = new Map<string, { socket: WebSocket; acknowledge(payload: unknown): void }>();
  readonly #envelopeIds = new Map<unknown, string>();
  #sent = 0;
  #holdsHello = false;

  constructor(server: Server, workspace: Workspace) {
    this.#workspace = workspace;
    const verifyClient = ({ req }: { req: { url?: string } }): boolean => this.#tickets.delete(req.url ?? '');
    this.#server = new WebSocketServer({ server, autoPong: false, verifyClient });
    this.#server.on('connection', (socket) => this.#accept(socket));
  }

  get open(): number {
    return this.#server.clients.size;
  }

  newUrl(): string {
    const path = `/link/?ticket=${randomUUID()}`;
    this.#tickets.add(path);
    return this.#workspace.origin.replace('http', 'ws') + path;
  }

  /** While set, a new connection opens but gets no `hello`. Clearing it greets those that wait. */
  holdHello(holds: boolean): void {
    this.#holdsHello = holds;
    if (!holds) for (const socket of this.#server.clients) this.#greet(socket);
  }

  /** The connections that are open stay so, but answer no ping and pass on nothing. */
  deafen(): void {
    for (const socket of this.#server.clients) this.#deaf.add(socket);
  }

  /** Sends a frame, such as a `disconnect`, on every connection. */
  sendFrame(frame: Wire | string): void {
    for (const socket of this.#greeted) socket.send(typeof frame === 'string' ? frame : JSON.stringify(frame));
  }

  /** Sends what would have been an HTTP body. Rejects if no connection acknowledges it in time. */
  async deliver(body: string, { retryNum = 0 }: Partial<Signing>): Promise<EventResponse> {
    const socket = [...this.#greeted][this.#sent++ % this.#greeted.size];
    if (!socket) throw new Error('No socket is open.');
    const form = body.startsWith('{') ? undefined : Object.fromEntries(new URLSearchParams(body));
    const payload: Wire = form && !form.payload ? form : JSON.parse(form?.payload ?? body);
    const type = !form ? 'events_api' : form.payload ? 'interactive' : 'slash_commands';
    const keepsId = this.#workspace.switches.retriesKeepEnvelopeId && payload.event_id !== undefined;
    const id = (keepsId && this.#envelopeIds.get(payload.event_id)) || randomUUID();
    if (keepsId) this.#envelopeIds.set(payload.event_id, id);
    const frame = { envelope_id: id, type, payload, accepts_response_payload: !!form, retry_attempt: retryNum };
    if (!this.#deaf.has(socket)) socket.send(JSON.stringify(frame));

    return new Promise((resolve, reject) => {
      const deadline = setTimeout(() => reject(new LateAnswerError('No acknowledgement.')), ACKNOWLEDGE_WITHIN_MS);
      const acknowledge = (answer: unknown): void => {
        clearTimeout(deadline);
        this.#waiting.delete(id);
        resolve({ status: 200, headers: {}, body: JSON.stringify(answer ?? {}).replace(/^\{\}$/, '') });
      };
      this.#waiting.set(id, { socket, acknowledge });
    });
  }

  cutAll(): void {
    for (const socket of this.#server.clients) socket.terminate();
  }

  #accept(socket: WebSocket): void {
    this.opened++;
    socket.on('error', () => {});
    socket.on('close', (code) => {
      this.#greeted.delete(socket);
      if (code === 1000) this.closedCleanly++;
    });
    socket.on('ping', (data) => this.#deaf.has(socket) || socket.pong(data));
    socket.on('message', (data) => {
      const { envelope_id: id, payload } = JSON.parse(String(data));
      const waiting = this.#waiting.get(id);
      if (waiting?.socket === socket || this.#workspace.switches.acceptsAcksOnAnySocket) waiting?.acknowledge(payload);
    });
    if (!this.#holdsHello) this.#greet(socket);
  }

  #greet(socket: WebSocket): void {
    if (this.#greeted.has(socket)) return;
    this.#greeted.add(socket);
    const { appId } = this.#workspace.identity;
    socket.send(JSON.stringify({ type: 'hello', num_connections: this.open, connection_info: { app_id: appId } }));
    socket.ping();
  }
}
