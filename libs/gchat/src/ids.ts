import { createHash } from 'node:crypto';

export const GCHAT = 'gchat';
export const EVENTS_PATH = '/gchat/events';
export const SPACE_NAME = /^spaces\/[\w-]{1,100}$/;
export const OUR_ID_PREFIX = 'client-onedoor-';

export const tailOf = (name: string): string => name.slice(name.lastIndexOf('/') + 1);
export const spaceOf = (name: string): string => name.split('/', 2).join('/');

/** Google names a message `THREAD.MESSAGE`. We know a thread's first one, `T.T`, by the thread's own id, as in Slack. */
export function idOfMessage(name: string): string {
  const tail = tailOf(name);
  const [thread, message] = tail.split('.');
  return thread && thread === message ? thread : tail;
}

export function nameOfMessage(space: string, id: string): string {
  return `${space}/messages/${id.includes('.') || id.startsWith(OUR_ID_PREFIX) ? id : `${id}.${id}`}`;
}

/** A message comes as an interaction, through a subscription and in a catch-up, so the key is the message's own. */
export function keyOfMessage(name: string): string {
  return `${GCHAT}:${spaceOf(name)}:${idOfMessage(name)}`;
}

/** Both the request id and the message id of a post: at most 63 characters of `[a-z0-9-]`. */
export function clientIdOf(postId: string): string {
  return OUR_ID_PREFIX + createHash('sha256').update(postId).digest('hex').slice(0, 40);
}

export function endpointOf(url: string): string {
  return url.replace(/\/$/, '') + EVENTS_PATH;
}
