import { Agent } from 'undici';
import type { Channel } from './channel.ts';
import { type EventResponse, LateAnswerError, postSigned, type Signing, serialise } from './signed-post.ts';
import type { Sockets } from './sockets.ts';
import type { Timers } from './timers.ts';
import type { Wire } from './wire-shapes.ts';
import type { Workspace } from './workspace.ts';

export interface Sending {
  /** True at the first 2xx. False when the retries ran out, or Slack had nothing to send. */
  acknowledged: Promise<boolean>;
  /** Resolves when nothing more will be sent. */
  settled: Promise<void>;
}

type Attempt = 'acknowledged' | 'no_retry' | 'http_error' | 'http_timeout' | 'connection_failed';

const RETRY_DELAYS_MS = [100, 60_000, 300_000];
const DELAYED_EVENTS_DELAYS_MS: number[] = Array(24).fill(3_600_000);
// A busy Node server accepts connections slowly. Without a bound they pile up, time out, and breed retries.
const MAX_CONNECTIONS = 256;

export const NOTHING_SENT: Sending = { acknowledged: Promise.resolve(false), settled: Promise.resolve() };

/** Sends events to the app over HTTP, and retries them on Slack's schedule. */
export class EventsApi {
  /** Read at each attempt, so that retries find an app that came back on another port. */
  url: string | undefined;
  /** With Socket Mode on, nothing goes to the URL. */
  sockets: Sockets | undefined;
  readonly #agent = new Agent({ connections: MAX_CONNECTIONS });
  readonly #workspace: Workspace;
  readonly #timers: Timers;
  readonly #retryDelaysMs: number[];

  constructor(workspace: Workspace, timers: Timers, options: { speed: number; delayedEvents: boolean }) {
    this.#workspace = workspace;
    this.#timers = timers;
    const delaysMs = options.delayedEvents ? [...RETRY_DELAYS_MS, ...DELAYED_EVENTS_DELAYS_MS] : RETRY_DELAYS_MS;
    this.#retryDelaysMs = delaysMs.map((delayMs) => delayMs / options.speed);
  }

  /** Sends the events that tell of one happening: all at once, or each after the first try of the one before. */
  send(channel: Channel, events: Wire[], pace: 'together' | 'in-turn' = 'together'): Sending {
    if (this.url === undefined && !this.sockets) return NOTHING_SENT;
    let previous: Promise<Attempt> | undefined;
    const copies = events.map((event) => {
      const envelope = this.#wrap(channel, event);
      const first = previous ? previous.then(() => this.#attempt(envelope)) : this.#attempt(envelope);
      if (pace === 'in-turn') previous = first;
      return first.then((attempt) => this.#retry(envelope, attempt));
    });
    const settled = Promise.all(copies).then(() => {});
    const acknowledged = new Promise<boolean>((resolve) => {
      for (const copy of copies) copy.then((isAcknowledged) => isAcknowledged && resolve(true));
      settled.then(() => resolve(false));
    });
    return { acknowledged, settled };
  }

  async post(body: string | Uint8Array, signing: Partial<Signing>): Promise<EventResponse> {
    if (this.sockets) return this.sockets.deliver(Buffer.from(body).toString(), signing);
    if (this.url === undefined) throw new Error('The Slack simulator has nowhere to send events. Set eventsUrl first.');
    const secret = signing.secret ?? this.#workspace.identity.signingSecret;
    return postSigned(this.#agent, this.url, body, { ...signing, secret });
  }

  close(): Promise<void> {
    return this.#agent.destroy();
  }

  async #retry(envelope: Wire, first: Attempt): Promise<boolean> {
    let attempt = first;
    for (const [index, delayMs] of this.#retryDelaysMs.entries()) {
      if (attempt === 'acknowledged' || attempt === 'no_retry' || !(await this.#timers.wait(delayMs))) break;
      if (!this.#workspace.switches.retriesKeepEventId) envelope.event_id = this.#workspace.nextId('Ev');
      attempt = await this.#attempt(envelope, { retryNum: index + 1, retryReason: attempt });
    }
    return attempt === 'acknowledged';
  }

  async #attempt(envelope: Wire, retry: Partial<Signing> = {}): Promise<Attempt> {
    try {
      const { status, headers } = await this.post(serialise(envelope), retry);
      if (status >= 200 && status < 300) return 'acknowledged';
      return headers['x-slack-no-retry'] === '1' ? 'no_retry' : 'http_error';
    } catch (error) {
      return error instanceof LateAnswerError ? 'http_timeout' : 'connection_failed';
    }
  }

  #wrap(channel: Channel, event: Wire): Wire {
    const { teamId, appId, botUserId } = this.#workspace.identity;
    // In a shared channel the outer team is the sender's. Only `authorizations` names the installation.
    const outerTeamId = event.user_team ?? teamId;
    return {
      token: 'deprecated-verification-token',
      type: 'event_callback',
      team_id: outerTeamId,
      context_team_id: event.type === 'app_mention' ? undefined : outerTeamId,
      api_app_id: appId,
      event: { ...event, event_ts: event.ts ?? this.#workspace.nextTs() },
      event_id: this.#workspace.nextId('Ev'),
      event_time: Math.floor(Date.now() / 1000),
      event_context: `4-${channel.id}`,
      authorizations: [
        { enterprise_id: null, team_id: teamId, user_id: botUserId, is_bot: true, is_enterprise_install: false },
      ],
      is_ext_shared_channel: channel.shared,
    };
  }
}
