import { setTimeout as sleep } from 'node:timers/promises';
import type { SigningKey } from './keys.ts';
import { Topic } from './topic.ts';
import { ACCOUNT, type Message, type Person, PROJECT_NUMBER, type Space, type World, wireSpace } from './world.ts';

const CHAT_ACCOUNT = 'chat@system.gserviceaccount.com';
const RETRY_INTERVAL_MS = 200;
const REQUEST_TIMEOUT_MS = 30_000;
const CONFIG_LINK = 'https://chat.example.com/config?token=simulated-config-token';
const ADD_ON_PAYLOADS = {
  MESSAGE: 'messagePayload',
  ADDED_TO_SPACE: 'addedToSpacePayload',
  REMOVED_FROM_SPACE: 'removedFromSpacePayload',
  CARD_CLICKED: 'buttonClickedPayload',
  APP_COMMAND: 'appCommandPayload',
};

export type TokenKind = 'add-on' | 'project-number' | 'url' | 'push';

export interface Interaction {
  type: keyof typeof ADD_ON_PAYLOADS;
  person: Person;
  space: Space;
  message?: Message;
  parameters?: Record<string, string>;
}

/** All that Google sends to the app. Unlike Google, it retries until it is acknowledged, or closed. */
export class Events {
  /** The app's endpoint, as its tokens name it. */
  endpoint = '';
  /** Where requests really go, if that is elsewhere. */
  deliverTo: string | undefined;
  /** The bodies of the acknowledgements of interactions over HTTP. */
  readonly answers: unknown[] = [];
  /** How often people saw "not responding". */
  notResponding = 0;
  readonly topic: Topic;
  readonly #world: World;
  readonly #keys: SigningKey[];
  #isClosed = false;

  constructor(world: World, keys: SigningKey[]) {
    this.#world = world;
    this.#keys = keys;
    this.topic = new Topic(world, async (body) => (await this.#deliver(body, 'push')) !== undefined);
  }

  claimsOf(kind: TokenKind): object {
    const iat = Math.floor(Date.now() / 1000);
    if (kind === 'project-number') return { iss: CHAT_ACCOUNT, aud: PROJECT_NUMBER, iat, exp: iat + 3600 };
    const addOn = `service-${PROJECT_NUMBER}@gcp-sa-gsuiteaddons.iam.gserviceaccount.com`;
    const email = { 'add-on': addOn, url: CHAT_ACCOUNT, push: ACCOUNT }[kind];
    return {
      iss: 'https://accounts.google.com',
      aud: this.endpoint,
      email,
      email_verified: true,
      iat,
      exp: iat + 3600,
    };
  }

  token(kind: TokenKind, changes: object = {}, header: object = {}): string {
    return this.#keys[0]?.sign({ ...this.claimsOf(kind), ...changes }, header) ?? '';
  }

  /** One request, with no retry. */
  async post(body: unknown, token: string | undefined): Promise<{ status: number; text: string }> {
    const response = await fetch(this.deliverTo ?? this.endpoint, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }) },
      body: typeof body === 'string' ? body : JSON.stringify(body),
      signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS),
    });
    return { status: response.status, text: await response.text() };
  }

  payloadOf({
    type,
    person: { external: _, ...person },
    space: where,
    message: thin,
    parameters,
  }: Interaction): object {
    const [user, space, eventTime] = [{ ...person, type: 'HUMAN' }, wireSpace(where), new Date().toISOString()];
    const message = thin && { ...thin, space, sender: thin.sender.name === user.name ? user : thin.sender };
    if (this.#world.options.format === 'classic') {
      const classic = { type: type === 'APP_COMMAND' ? 'MESSAGE' : type, eventTime, user, space, message };
      return { ...classic, common: { parameters }, configCompleteRedirectUrl: CONFIG_LINK };
    }
    return {
      commonEventObject: { hostApp: 'CHAT', parameters },
      authorizationEventObject: { systemIdToken: 'simulated-id-token' },
      chat: { user, eventTime, [ADD_ON_PAYLOADS[type]]: { space, message, configCompleteRedirectUri: CONFIG_LINK } },
    };
  }

  /** Resolves once it is acknowledged. */
  async interact(interaction: Interaction): Promise<boolean> {
    const { format, connection, audience, emptyAckShowsError } = this.#world.options;
    const payload = this.payloadOf(interaction);
    if (connection === 'pubsub') return this.topic.publish(payload);
    const answer = await this.#deliver(payload, format === 'add-on' ? format : audience);
    if (answer === undefined) return false;
    if (format === 'add-on' && emptyAckShowsError && answer === '{}') this.notResponding++;
    this.answers.push(JSON.parse(answer));
    return true;
  }

  /** Tells the space's subscription, if one is delivering. Several messages go as one batch. */
  async overhear(space: Space, messages: Message[]): Promise<boolean> {
    const subscription = this.#world.subscriptionTo(space.name);
    if (subscription?.state !== 'ACTIVE') return false;
    const thin = messages.map((message) => ({ message: { ...message, space: { name: space.name } } }));
    const [verb, data] = thin.length === 1 ? ['created', thin[0]] : ['batchCreated', { messages: thin }];
    return this.topic.publish(data, {
      'ce-type': `google.workspace.chat.message.v1.${verb}`,
      'ce-source': `//workspaceevents.googleapis.com/${subscription.name}`,
      'ce-subject': `//chat.googleapis.com/${space.name}`,
    });
  }

  close(): void {
    this.#isClosed = true;
  }

  async #deliver(body: object, kind: TokenKind): Promise<string | undefined> {
    const token = this.token(kind);
    for (; !this.#isClosed; await sleep(RETRY_INTERVAL_MS)) {
      const response = await this.post(body, token).catch(() => undefined);
      if (response?.status === 200) return response.text;
    }
    return undefined;
  }
}
