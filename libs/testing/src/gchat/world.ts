import { randomBytes } from 'node:crypto';
import { EventEmitter } from 'node:events';
import type { SetUp, Switches } from './switches.ts';

export const PROJECT_NUMBER = '111';
export const ACCOUNT = 'onedoor@example-project.iam.gserviceaccount.com';
export const TOPIC = 'projects/example-project/topics/chat';
export const PULL_SUBSCRIPTION = 'projects/example-project/subscriptions/onedoor';
export const APP = { name: 'users/900', displayName: 'Onedoor', type: 'BOT' };

export interface Person {
  name: string;
  displayName: string;
  email: string;
  external?: boolean;
}

export interface Message {
  name: string;
  sender: { name: string; type: string };
  createTime: string;
  thread: { name: string };
  threadReply?: boolean;
  text?: string;
  argumentText?: string;
  markupSyntax?: string;
  cardsV2?: unknown[];
  annotations?: object[];
  attachment?: object[];
  slashCommand?: object;
  privateMessageViewer?: { name: string };
  clientAssignedMessageId?: string;
}

export interface Space {
  name: string;
  spaceType: 'SPACE' | 'DIRECT_MESSAGE';
  displayName?: string;
  spaceDetails?: object;
  externalUserAllowed?: boolean;
  hasApp: boolean;
  madeByApp?: boolean;
  members: Map<string, { role: string; state: string }>;
  messages: Message[];
  /** By name, and by the client's id. A deleted message's id may stay taken. */
  index: Map<string, Message | 'deleted'>;
}

export interface Subscription {
  name: string;
  space: string;
  pubsubTopic: string;
  state: 'ACTIVE' | 'SUSPENDED';
  expiresAtMs: number;
}

const STATUSES: Record<number, string> = {
  400: 'INVALID_ARGUMENT',
  401: 'UNAUTHENTICATED',
  403: 'PERMISSION_DENIED',
  404: 'NOT_FOUND',
  409: 'ALREADY_EXISTS',
  429: 'RESOURCE_EXHAUSTED',
};

export class ApiError extends Error {
  readonly code: number;

  constructor(code: number, message: string) {
    super(message);
    this.code = code;
  }

  get body(): object {
    return { error: { code: this.code, message: this.message, status: STATUSES[this.code] ?? 'INTERNAL' } };
  }
}

export const newId = (): string => randomBytes(8).toString('base64url');

/** One organisation's Google Chat. It emits `message` and `spaceMade`. */
export class World extends EventEmitter {
  readonly options: SetUp & Switches;
  readonly people = new Map<string, Person>();
  readonly spaces = new Map<string, Space>();
  readonly subscriptions = new Map<string, Subscription>();
  readonly media = new Map<string, Uint8Array>();
  /** What each request id made. */
  readonly requests = new Map<string, object>();
  #lastTimeMs = 0;

  constructor(options: SetUp & Switches) {
    super();
    this.options = options;
  }

  /** By id, or by address. */
  person(key: string): Person | undefined {
    const id = key.replace(/^users\//, '');
    return this.people.get(`users/${id}`) ?? [...this.people.values()].find(({ email }) => email === id);
  }

  addSpace({ members = [], ...given }: Partial<Omit<Space, 'members'>> & { members?: string[] }): Space {
    const space: Space = {
      ...{ name: `spaces/${newId()}`, spaceType: 'SPACE', hasApp: true, messages: [], index: new Map(), ...given },
      members: new Map(members.map((user) => [user, { role: 'ROLE_MEMBER', state: 'JOINED' }])),
    };
    this.spaces.set(space.name, space);
    return space;
  }

  /** As the app finds it. */
  space(name: string): Space {
    const space = this.spaces.get(name.split('/', 2).join('/'));
    if (!space) throw new ApiError(404, 'Space not found.');
    if (!space.hasApp) throw new ApiError(403, 'This Chat app is not a member of this space.');
    return space;
  }

  addMessage(space: Space, fields: Omit<Message, 'name' | 'createTime' | 'thread'>, thread?: string): Message {
    const id = newId();
    const threadId = thread?.split('/').at(-1) ?? id;
    this.#lastTimeMs = Math.max(Date.now(), this.#lastTimeMs);
    const message: Message = {
      ...fields,
      name: `${space.name}/messages/${threadId}.${id}`,
      createTime: new Date(this.#lastTimeMs).toISOString(),
      thread: { name: `${space.name}/threads/${threadId}` },
      threadReply: thread ? true : undefined,
    };
    space.messages.push(message);
    space.index.set(message.name, message);
    if (fields.clientAssignedMessageId)
      space.index.set(`${space.name}/messages/${fields.clientAssignedMessageId}`, message);
    return message;
  }

  /** An expired one is deleted. */
  subscriptionTo(space: string): Subscription | undefined {
    for (const [name, { expiresAtMs }] of this.subscriptions)
      if (expiresAtMs <= Date.now()) this.subscriptions.delete(name);
    return [...this.subscriptions.values()].find((subscription) => subscription.space === space);
  }
}

export function wireSpace({ name, spaceType, displayName, spaceDetails, externalUserAllowed }: Space): object {
  const direct = spaceType === 'DIRECT_MESSAGE';
  const kind = { type: direct ? 'DM' : 'ROOM', singleUserBotDm: direct || undefined };
  return {
    name,
    spaceType,
    displayName,
    spaceDetails,
    externalUserAllowed,
    ...kind,
    spaceThreadingState: 'THREADED_MESSAGES',
  };
}
