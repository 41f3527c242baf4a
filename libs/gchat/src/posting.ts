import { type Destination, PERSON_ROOM_PREFIX, type Post, type PostResult } from '@onedoor/contracts';
import { type Addresses, bodyOf } from './content.ts';
import type { Directory } from './directory.ts';
import { faultOf, hasStatus, unless } from './faults.ts';
import type { Chat, Google } from './google.ts';
import { clientIdOf, idOfMessage, nameOfMessage, SPACE_NAME } from './ids.ts';

export interface App {
  google: Google;
  directory: Directory;
  addresses(): Addresses;
}

const sent = (room: string, name: string): PostResult => ({ kind: 'sent', messageId: idOfMessage(name), room });

/** Its ids come from the post's own, so sending it again makes nothing new. */
export function sendPost(app: App, post: Post, startByMs: number): Promise<PostResult> {
  return inSpace(app, post.to, async (chat, parent) => {
    const { onlyFor } = post.to;
    const id = clientIdOf(post.id);
    const create = (thread: string | undefined): Promise<{ data: Chat.Schema$Message }> => {
      const requestBody = bodyOf(post, app.addresses());
      if (thread) requestBody.thread = { name: `${parent}/threads/${thread}` };
      if (onlyFor) requestBody.privateMessageViewer = { name: onlyFor };
      // Without the option Google ignores the thread, and starts a new one.
      const messageReplyOption = thread && 'REPLY_MESSAGE_FALLBACK_TO_NEW_THREAD';
      const query = { parent, requestId: id, messageId: id, messageReplyOption, requestBody };
      return chat.spaces.messages.create(query, { startByMs } as object);
    };
    try {
      const { data } = await create(post.to.thread).catch(async (error) => {
        // Outside a named space, Google may refuse a thread.
        if (!post.to.thread || !hasStatus(error, 400)) throw error;
        const space = await chat.spaces.get({ name: parent }).catch(unless(403, 404));
        if (!space?.data.spaceType || space.data.spaceType === 'SPACE') throw error;
        return create(undefined);
      });
      if (data.sender?.name) app.directory.noteSelf(data.sender.name).catch(() => {});
      return sent(parent, data.name ?? id);
    } catch (error) {
      if (!hasStatus(error, 409)) throw error;
      return sent(parent, (await nameOfPost(chat, parent, id)) ?? id);
    }
  });
}

/** An app may not be let to read its own post. `not-sent` is safe all the same, since a repeat is harmless. */
export async function findPost(app: App, post: Post): Promise<PostResult> {
  const result = await inSpace(app, post.to, async (chat, space) => {
    const name = await nameOfPost(chat, space, clientIdOf(post.id));
    return name ? sent(space, name) : { kind: 'not-sent', cause: 'It is not in the space.' };
  });
  return result.kind === 'not-sent' || result.kind === 'sent' || result.kind === 'rate-limited'
    ? result
    : { kind: 'not-sent', cause: result.cause };
}

export function editPost(app: App, post: Post, messageId: string): Promise<PostResult> {
  return inSpace(app, post.to, async (chat, room) => {
    const requestBody = bodyOf(post, app.addresses());
    await chat.spaces.messages.patch({
      name: nameOfMessage(room, messageId),
      updateMask: 'text,cards_v2',
      requestBody,
    });
    return { kind: 'sent', messageId, room };
  });
}

export function deletePost(app: App, post: Post, messageId: string): Promise<PostResult> {
  return inSpace(app, post.to, async (chat, room) => {
    await chat.spaces.messages.delete({ name: nameOfMessage(room, messageId) }).catch(unless(404));
    return { kind: 'sent', messageId, room };
  });
}

async function nameOfPost(chat: Chat.Chat, space: string, id: string): Promise<string | undefined> {
  const found = await chat.spaces.messages.get({ name: nameOfMessage(space, id) }).catch(unless(403, 404));
  return found?.data.name ?? undefined;
}

async function inSpace(
  { google, directory }: App,
  { room }: Destination,
  work: (chat: Chat.Chat, space: string) => Promise<PostResult>,
): Promise<PostResult> {
  try {
    const chat = await google.chat();
    if (SPACE_NAME.test(room)) return await work(chat, room);
    if (!room.startsWith(PERSON_ROOM_PREFIX))
      return { kind: 'refused', cause: `${room} is not a space. Write it as spaces/ID, or as "#name".` };

    const email = room.slice(PERSON_ROOM_PREFIX.length);
    const name = (await directory.userOf(email)) ?? `users/${email}`;
    const space = (await chat.spaces.findDirectMessage({ name }).catch(unless(400, 403, 404)))?.data.name;
    if (space) return await work(chat, space);
    return { kind: 'refused', cause: `An app cannot start a direct message. Ask ${email} to write to the app once.` };
  } catch (error) {
    return faultOf(error);
  }
}
