import { type Route, route } from './route.ts';
import { ApiError, newId, type Subscription, TOPIC, type World } from './world.ts';

const TARGET = '//chat.googleapis.com/';
const HEARING = { scopes: ['chat.app.messages.readonly'] };
const LISTING = { scopes: ['chat.bot', ...HEARING.scopes] };

interface Draft {
  targetResource: string;
  eventTypes: string[];
  notificationEndpoint: { pubsubTopic: string };
  payloadOptions?: { includeResource?: boolean };
}

function wire({ name, space, pubsubTopic, state, expiresAtMs }: Subscription): object {
  const expireTime = new Date(expiresAtMs).toISOString();
  return { name, state, expireTime, targetResource: TARGET + space, notificationEndpoint: { pubsubTopic } };
}

function operationOf(world: World, response: object): object {
  const name = `operations/${newId()}`;
  const done = { name, done: true, response };
  world.requests.set(name, done);
  return world.options.operationsFinishAtOnce ? done : { name };
}

function live(world: World, name: string): Subscription {
  const subscription = world.subscriptionTo(world.subscriptions.get(name)?.space ?? '');
  if (!subscription) throw new ApiError(404, 'Subscription not found.');
  return subscription;
}

export const SUBSCRIPTION_ROUTES: Route[] = [
  route<Draft>('subscriptions.create', 'POST /v1/subscriptions', HEARING, (world, { query, body }) => {
    const { name: space } = world.space(body.targetResource.replace(TARGET, ''));
    const { pubsubTopic } = body.notificationEndpoint;
    if (pubsubTopic !== TOPIC) throw new ApiError(400, 'The Pub/Sub topic does not exist.');
    if (body.eventTypes.join() !== 'google.workspace.chat.message.v1.created' || !body.payloadOptions?.includeResource)
      throw new ApiError(400, 'The simulator publishes only whole, new messages.');
    if (world.subscriptionTo(space)) throw new ApiError(409, 'The subscription already exists.');
    const expiresAtMs = Date.now() + world.options.subscriptionLifeMs;
    const made: Subscription = { name: `subscriptions/${newId()}`, space, pubsubTopic, state: 'ACTIVE', expiresAtMs };
    if (query.validateOnly !== 'true') world.subscriptions.set(made.name, made);
    return operationOf(world, wire(made));
  }),

  route('subscriptions.list', 'GET /v1/subscriptions', LISTING, (world, { query: { filter = '' } }) => {
    if (!filter.includes('event_types:')) throw new ApiError(400, 'The filter needs an event type.');
    const found = world.subscriptionTo(/target_resource="\/\/chat.googleapis.com\/([^"]+)"/.exec(filter)?.[1] ?? '');
    return found ? { subscriptions: [wire(found)] } : {};
  }),

  route<{ ttl: string }>(
    'subscriptions.patch',
    'PATCH /v1/(subscriptions/*)',
    HEARING,
    (world, { name, query, body }) => {
      if (query.updateMask !== 'ttl' || body.ttl !== '0s') throw new ApiError(400, 'Invalid update.');
      const expiresAtMs = Date.now() + world.options.subscriptionLifeMs;
      return operationOf(world, wire(Object.assign(live(world, name), { expiresAtMs })));
    },
  ),

  route('subscriptions.reactivate', 'POST /v1/(subscriptions/*):reactivate', HEARING, (world, { name }) =>
    operationOf(world, wire(Object.assign(live(world, name), { state: 'ACTIVE' }))),
  ),

  route('subscriptions.delete', 'DELETE /v1/(subscriptions/*)', LISTING, (world, { name }) => {
    world.subscriptions.delete(live(world, name).name);
    return operationOf(world, {});
  }),

  route('operations.get', 'GET /v1/(operations/*)', LISTING, ({ requests }, { name }) => requests.get(name)),
];
