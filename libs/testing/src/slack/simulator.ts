import { APP_CREDENTIALS, App } from './app.ts';
import { type ChannelDetails, repliesTo } from './channel.ts';
import { addMember, archiveChannel, changeChannelId, deleteChannel, renameChannel } from './channel-actions.ts';
import { EventsApi, type Sending } from './events-api.ts';
import { Faults, type Injection } from './faults.ts';
import { LoopbackServer } from './loopback-server.ts';
import type { Ephemeral, Message } from './message.ts';
import { deleteMessage, type Said, type Saying, say } from './message-actions.ts';
import { RateLimiter } from './rate-limiter.ts';
import { learnFromPayload } from './recorded-payload.ts';
import { type Call, handleRequests } from './request-handler.ts';
import { type Signing, serialise } from './signed-post.ts';
import { Sockets } from './sockets.ts';
import { DEFAULT_SWITCHES, type Switches } from './switches.ts';
import { Timers } from './timers.ts';
import { ADMIN_USER_ID, type Identity, type NewChannel, type Upload, type User, Workspace } from './workspace.ts';

export type { Fault } from './faults.ts';
export type { Call, Ephemeral, Injection, Message, Said, Saying, Sending, Switches };

export interface SlackSimulatorOptions {
  rateLimits?: boolean;
  /** Divides the delays between event retries, the rate windows and `Retry-After`. */
  speed?: number;
  /** Whether the bot's own posts come back as events. */
  echoes?: boolean;
  /** Adds a day of hourly retries after the usual three. */
  delayedEvents?: boolean;
  socketMode?: boolean;
  /** Makes this one more workspace of that simulator's app, behind the same API address. */
  beside?: SlackSimulator;
  /** For matching the ids in recorded payloads. */
  identity?: Partial<Identity>;
  switches?: Partial<Switches>;
}

export interface SlackSimulator extends Readonly<Identity>, Readonly<typeof APP_CREDENTIALS> {
  readonly app: App;
  readonly sockets: Sockets;
  /** A person of this workspace answers an install page. Gives the address that their browser is sent to. */
  authorize(authorizeUrl: string, allows?: boolean): string;
  readonly apiUrl: string;
  /** No events are sent until this is set. */
  eventsUrl: string | undefined;
  readonly switches: Switches;
  readonly calls: Call[];
  readonly ephemerals: Ephemeral[];
  addUser(user: User): void;
  addChannel(channel: NewChannel): void;
  channels(): (ChannelDetails & { members: string[] })[];
  say(saying: Saying): Said;
  /** One signed POST, never retried. A string or bytes go out unchanged. Rejects if there is no answer in time. */
  deliver(envelope: unknown, signing?: Partial<Signing>): Promise<{ status: number; body: string }>;
  /** The bot's own posts in a thread, or at the top level of a channel, oldest first. */
  replies(channel: string, threadTs?: string): Message[];
  /** The files that the bot has uploaded into a thread, oldest first. */
  uploads(channel: string, threadTs: string): Upload[];
  onPost(listener: (message: Message) => void): () => void;
  deleteMessage(channel: string, ts: string): Sending;
  inviteBot(channel: string): Sending;
  renameChannel(channel: string, name: string): Sending;
  archiveChannel(channel: string): Sending;
  deleteChannel(channel: string): Sending;
  changeChannelId(channel: string, newId: string): Sending;
  inject(injection: Injection): () => void;
  /** Refuses connections and cuts the open ones. Events still go out. */
  goOffline(): Promise<void>;
  goOnline(): Promise<void>;
  close(): Promise<void>;
}

const DEFAULT_IDENTITY: Identity = {
  teamId: 'T1',
  appId: 'A1',
  botId: 'BBOT',
  botUserId: 'UBOT',
  botToken: 'xoxb-simulated',
  signingSecret: 'simulated-signing-secret',
};

export async function startSlackSimulator(options: SlackSimulatorOptions = {}): Promise<SlackSimulator> {
  const { rateLimits = true, speed = 1, echoes = true, delayedEvents = false } = options;
  const server = new LoopbackServer();
  await server.start();
  const identity = { ...DEFAULT_IDENTITY, ...options.identity };
  const switches = { ...structuredClone(DEFAULT_SWITCHES), ...options.switches };
  const workspace = new Workspace(identity, switches, server.origin);
  const timers = new Timers();
  const events = new EventsApi(workspace, timers, { speed, delayedEvents });
  const world = { workspace, events, echoes };
  const faults = new Faults();
  const calls: Call[] = [];
  const limiter = rateLimits ? new RateLimiter(speed) : undefined;
  const sockets = new Sockets(server.http, workspace);
  if (options.socketMode) events.sockets = sockets;
  const app = options.beside?.app ?? new App(sockets);
  app.worlds.push(world);
  server.http.on('request', handleRequests({ app, limiter, faults, timers, calls }));

  return {
    ...identity,
    ...APP_CREDENTIALS,
    app,
    sockets,
    authorize: (url, allows = true) => app.authorize(world, url, allows),
    apiUrl: `${server.origin}/api/`,
    get eventsUrl() {
      return events.url;
    },
    set eventsUrl(url) {
      events.url = url;
    },
    switches,
    calls,
    ephemerals: workspace.ephemerals,
    addUser: (user) => void workspace.users.set(user.id, user),
    addChannel: (channel) => void workspace.addChannel(channel),
    channels: () =>
      Array.from(workspace.channels.values(), ({ messages, topLevel, threads, members, ...details }) => ({
        ...details,
        members: [...members],
      })),
    say: (saying) => say(world, saying),
    async deliver(envelope, signing = {}) {
      const payload = typeof envelope === 'string' || envelope instanceof Uint8Array ? envelope : serialise(envelope);
      learnFromPayload(workspace, Buffer.from(payload).toString());
      const { status, body } = await events.post(payload, signing);
      return { status, body };
    },
    replies(id, threadTs) {
      const channel = workspace.channel(id);
      const messages = threadTs === undefined ? channel.topLevel.messages : repliesTo(channel, threadTs);
      return messages.filter((message) => message.format !== undefined && message.thread_ts === threadTs);
    },
    uploads: (id, threadTs) =>
      repliesTo(workspace.channel(id), threadTs)
        .filter((message) => message.bot_id === identity.botId)
        .flatMap(({ fileIds = [] }) => fileIds.map((fileId) => workspace.files.get(fileId) as Upload)),
    onPost(listener) {
      workspace.postListeners.add(listener);
      return () => void workspace.postListeners.delete(listener);
    },
    deleteMessage: (id, ts) => deleteMessage(world, id, ts),
    inviteBot: (id) => addMember(world, workspace.channel(id), identity.botUserId, ADMIN_USER_ID),
    renameChannel: (id, name) => renameChannel(world, workspace.channel(id), name),
    archiveChannel: (id) => archiveChannel(world, workspace.channel(id), ADMIN_USER_ID),
    deleteChannel: (id) => deleteChannel(world, workspace.channel(id)),
    changeChannelId: (id, newId) => changeChannelId(world, workspace.channel(id), newId),
    inject: (injection) => faults.inject(injection),
    goOffline() {
      sockets.cutAll();
      return server.stop();
    },
    goOnline: () => server.start(),
    async close() {
      timers.close();
      sockets.cutAll();
      await Promise.all([server.stop(), events.close()]);
    },
  };
}
