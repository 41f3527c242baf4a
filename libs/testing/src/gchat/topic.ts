import { setTimeout as sleep } from 'node:timers/promises';
import { type Route, route } from './route.ts';
import { ApiError, newId, PULL_SUBSCRIPTION, type World } from './world.ts';

const LONGEST_PULL_MS = 2000;
const POLL_INTERVAL_MS = 10;
const PUBSUB = { scopes: ['pubsub'] };

interface Entry {
  message: object;
  leasedUntilMs: number;
  acknowledge(): void;
}

/** A Pub/Sub topic with one subscription. A message comes again and again until it is acknowledged. */
export class Topic {
  readonly #waiting = new Map<string, Entry>();
  readonly #world: World;
  readonly #push: (body: object) => Promise<boolean>;

  constructor(world: World, push: (body: object) => Promise<boolean>) {
    this.#world = world;
    this.#push = push;
  }

  get unacknowledged(): number {
    return this.#waiting.size;
  }

  /** Resolves once it is acknowledged. */
  publish(data: unknown, attributes?: Record<string, string>): Promise<boolean> {
    const [messageId, publishTime] = [newId(), new Date().toISOString()];
    const message = { data: Buffer.from(JSON.stringify(data)).toString('base64'), attributes, messageId, publishTime };
    if (this.#world.options.pubsub === 'push') return this.#push({ message, subscription: PULL_SUBSCRIPTION });
    return new Promise((resolve) =>
      this.#waiting.set(messageId, { message, leasedUntilMs: 0, acknowledge: () => resolve(true) }),
    );
  }

  routes(): Route[] {
    const on = (verb: string): string => `POST /v1/(projects/*/subscriptions/*):${verb}`;
    const check = (name: string): void => {
      if (name !== PULL_SUBSCRIPTION) throw new ApiError(404, 'Resource not found.');
    };
    return [
      route<{ maxMessages: number; returnImmediately?: boolean }>(
        'pubsub.pull',
        on('pull'),
        PUBSUB,
        async (_, { name, body, signal }) => {
          check(name);
          for (const endMs = Date.now() + LONGEST_PULL_MS; !signal.aborted; await sleep(POLL_INTERVAL_MS)) {
            const receivedMessages = this.#lease(body.maxMessages);
            if (receivedMessages.length > 0) return { receivedMessages };
            if (body.returnImmediately || Date.now() > endMs) break;
          }
          return {};
        },
      ),
      route<{ ackIds: string[] }>('pubsub.acknowledge', on('acknowledge'), PUBSUB, (_, { name, body }) => {
        check(name);
        for (const ackId of body.ackIds) {
          this.#waiting.get(ackId)?.acknowledge();
          this.#waiting.delete(ackId);
        }
        return {};
      }),
      route('pubsub.testIamPermissions', on('testIamPermissions'), PUBSUB, (_, { name, body }) => {
        check(name);
        return body;
      }),
    ];
  }

  #lease(most: number): object[] {
    const due = [...this.#waiting].filter(([, { leasedUntilMs }]) => leasedUntilMs <= Date.now()).slice(0, most);
    for (const [, entry] of due) entry.leasedUntilMs = Date.now() + this.#world.options.ackDeadlineMs;
    return due.map(([ackId, { message }]) => ({ ackId, message }));
  }
}
