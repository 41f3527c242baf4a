import { pageOf, type Route, route } from './route.ts';
import { APP, ApiError, type Message, type Space, type World } from './world.ts';

const MAX_MESSAGE_BYTES = 32_000;
const WRITE = { scopes: ['chat.bot'], quota: 'write' as const };

type Draft = Partial<Message>;

function checkContent({ options }: World, draft: Draft): void {
  if (Buffer.byteLength(JSON.stringify(draft)) > MAX_MESSAGE_BYTES) throw new ApiError(400, options.oversizeError);
  if (!draft.text && !draft.cardsV2) throw new ApiError(400, 'Message cannot be empty.');
}

function ownMessage(world: World, name: string): Message {
  const message = world.space(name).index.get(name);
  if (!message || message === 'deleted') throw new ApiError(404, 'Message not found.');
  if (message.sender.name !== APP.name) throw new ApiError(403, 'The message is not from this Chat app.');
  return message;
}

/** Without the option the thread is silently ignored. */
function threadOf({ options }: World, space: Space, draft: Draft, option: string | undefined): string | undefined {
  const name = draft.thread?.name;
  if (!option || !name) return undefined;
  if (space.spaceType !== 'SPACE' && !options.threadsInDirectMessages)
    throw new ApiError(400, 'Request contains an invalid argument.');
  const id = new RegExp(`^${space.name}/threads/([\\w-]+)$`).exec(name)?.[1];
  if (!id) throw new ApiError(400, 'The request contains an invalid thread resource name.');
  if (space.index.has(`${space.name}/messages/${id}.${id}`)) return name;
  if (option === 'REPLY_MESSAGE_OR_FAIL') throw new ApiError(404, 'Thread not found.');
  return undefined;
}

export const MESSAGE_ROUTES: Route[] = [
  route<Draft>('messages.create', 'POST /v1/(spaces/*)/messages', WRITE, (world, { name, query, body }) => {
    const space = world.space(name);
    const { requestId, messageId, messageReplyOption } = query;
    const first = requestId && world.options.repeatedPost === 'echo' && world.requests.get(requestId);
    if (first) return { ...body, ...first };
    if (messageId && !/^client-[a-z0-9-]{1,56}$/.test(messageId)) throw new ApiError(400, 'Invalid message id.');
    if (space.index.has(`${name}/messages/${messageId}`)) throw new ApiError(409, 'The message id is in use.');
    checkContent(world, body);
    const thread = threadOf(world, space, body, messageReplyOption);
    const message = world.addMessage(space, { ...body, sender: APP, clientAssignedMessageId: messageId }, thread);
    if (requestId) world.requests.set(requestId, { name: message.name, thread: message.thread });
    if (!message.privateMessageViewer) world.emit('message', space, message);
    return message;
  }),

  route('messages.get', 'GET /v1/(spaces/*/messages/*)', { scopes: ['chat.bot'], quota: 'read' }, (world, { name }) => {
    if (!world.options.readsOwnMessages) throw new ApiError(403, 'Permission denied to read the message.');
    return ownMessage(world, name);
  }),

  route<Draft>('messages.patch', 'PATCH /v1/(spaces/*/messages/*)', WRITE, (world, { name, query, body }) => {
    const message = ownMessage(world, name);
    const mask = query.updateMask?.split(',') ?? [''];
    if (mask.some((field) => field !== 'text' && field !== 'cards_v2')) throw new ApiError(400, 'Invalid update mask.');
    checkContent(world, body);
    if (mask.includes('text')) Object.assign(message, { text: body.text, markupSyntax: body.markupSyntax });
    if (mask.includes('cards_v2')) message.cardsV2 = body.cardsV2;
    return message;
  }),

  route('messages.delete', 'DELETE /v1/(spaces/*/messages/*)', WRITE, (world, { name }) => {
    const [space, message] = [world.space(name), ownMessage(world, name)];
    space.messages.splice(space.messages.indexOf(message), 1);
    const alias = `${space.name}/messages/${message.clientAssignedMessageId}`;
    space.index.set(message.name, 'deleted').set(alias, 'deleted');
    if (world.options.deletionFreesId) space.index.delete(alias);
    return {};
  }),

  route(
    'messages.list',
    'GET /v1/(spaces/*)/messages',
    { scopes: ['chat.app.messages.readonly'], quota: 'read' },
    (world, { name, query }) => {
      const space = world.space(name);
      if (space.spaceType !== 'SPACE') throw new ApiError(403, 'Direct messages cannot be listed.');
      const since = /create_time > "([^"]+)"/.exec(query.filter ?? '')?.[1] ?? '';
      const thread = /thread\.name = (\S+)/.exec(query.filter ?? '')?.[1];
      const found = space.messages.filter(
        (one) => one.createTime > since && !one.privateMessageViewer && (!thread || one.thread.name === thread),
      );
      return pageOf('messages', query.orderBy === 'createTime desc' ? found.reverse() : found, query);
    },
  ),

  route('media.download', 'GET /v1/media/(.+)', { scopes: ['chat.bot'] }, (world, { name, query }) => {
    if (query.alt !== 'media') throw new ApiError(400, 'Media is served only with alt=media.');
    if (!world.media.has(name)) throw new ApiError(404, 'Attachment not found.');
    return world.media.get(name);
  }),

  route('media.upload', 'POST /upload/v1/(spaces/*)/attachments:upload', { scopes: ['chat.messages'] }, () => ({})),
];
