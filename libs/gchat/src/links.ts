import type { LinkReader } from '@onedoor/contracts';
import { idOfMessage, keyOfMessage, spaceOf } from './ids.ts';

const LINK = /\/(?:room|space|dm)\/([\w-]{1,100})\/([\w-]{1,100})(?:\/([\w-]{1,100}))?\/?$/;

/** What "Copy message link" gives: a space, a thread and a message. Inside Gmail they follow the "#". */
export const readGchatLink: LinkReader = ({ hostname, pathname, hash }) => {
  if (hostname !== 'chat.google.com' && hostname !== 'mail.google.com') return undefined;
  const [, space, thread, message = thread] = LINK.exec(hash) ?? LINK.exec(pathname) ?? [];
  if (!space) return undefined;
  const name = `spaces/${space}/messages/${thread}.${message}`;
  return { key: keyOfMessage(name), room: spaceOf(name), messageId: idOfMessage(name) };
};
