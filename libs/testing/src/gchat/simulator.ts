import { LoopbackServer } from '../slack/loopback-server.ts';
import { Actions } from './actions.ts';
import { Api } from './api.ts';
import { Events } from './events.ts';
import { MESSAGE_ROUTES } from './messages.ts';
import { SPACE_ROUTES } from './spaces.ts';
import { SUBSCRIPTION_ROUTES } from './subscriptions.ts';
import { ONE_WAY, SET_UP, type SetUp, type Switches } from './switches.ts';
import { ACCOUNT, APP, type Message, PROJECT_NUMBER, PULL_SUBSCRIPTION, type Space, TOPIC, World } from './world.ts';

export interface GchatSimulator {
  world: World;
  api: Api;
  events: Events;
  actions: Actions;
  /** A service account's key file, which only a simulator accepts. */
  keyFile: string;
  /** The config's `gchat` section, but for `credentials`. It names every address, so the client can reach no other. */
  section: Record<string, string | undefined>;
  /** The app's messages in a thread; with none given, those that start a thread. */
  replies(space: string, thread?: string): Message[];
  close(): Promise<void>;
}

/** Google Chat, Workspace Events, Pub/Sub, the token endpoint and the public keys, on one loopback port. */
export async function startGchatSimulator(given: Partial<SetUp & Switches> = {}): Promise<GchatSimulator> {
  const world = new World({ ...SET_UP, ...ONE_WAY, ...given });
  const routes = [...MESSAGE_ROUTES, ...SPACE_ROUTES, ...SUBSCRIPTION_ROUTES];
  const api = new Api(world, routes);
  const events = new Events(world, api.googleKeys);
  routes.push(...events.topic.routes());

  world.on('message', (space: Space, message: Message) => void events.overhear(space, [message]));
  world.on('spaceMade', (space: Space) => {
    const [person] = world.people.values();
    if (person && world.options.creationRaisesAdded) void events.interact({ type: 'ADDED_TO_SPACE', space, person });
  });

  const server = new LoopbackServer();
  server.http.on('request', (request, response) =>
    api.handle(request, response).catch((error) => {
      // A client that was killed in the middle of a request is no fault of the simulator's.
      if (request.complete) throw error;
    }),
  );
  await server.start();
  const { origin } = server;
  const { pubsub, connection, audience, emptyAckShowsError } = world.options;

  return {
    ...{ world, api, events, actions: new Actions(world, events) },
    keyFile: JSON.stringify({ type: 'service_account', client_email: ACCOUNT, private_key: api.accountKey.privatePem }),
    section: {
      ...{ projectNumber: PROJECT_NUMBER, topic: TOPIC, connection, audience },
      subscription: pubsub === 'pull' ? PULL_SUBSCRIPTION : undefined,
      addOnAck: emptyAckShowsError ? 'action' : undefined,
      ...{ apiUrl: origin, tokenUrl: `${origin}/token`, certsUrl: `${origin}/certs` },
    },
    replies: (space, thread) =>
      (world.spaces.get(space)?.messages ?? []).filter(
        (one) =>
          one.sender.name === APP.name && (thread ? one.thread.name === thread && one.threadReply : !one.threadReply),
      ),
    close() {
      events.close();
      return server.stop();
    },
  };
}
