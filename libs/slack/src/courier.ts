import type { Courier } from '@onedoor/contracts';
import { removePost, replacePost } from './editing.ts';
import { type Bot, findPost } from './finding.ts';
import { sendPost } from './posting.ts';
import { createPreviews } from './previews.ts';
import { createUploads } from './uploads.ts';

export function createCourier(bot: Bot): Required<Courier> {
  const { client } = bot;
  return {
    post: (post, startByMs) => sendPost(client, post, startByMs),
    find: (post, sinceMs) => findPost(bot, post, sinceMs),
    replace: (post, messageId) => replacePost(client, post, messageId),
    remove: (post, messageId) => removePost(client, post, messageId),
    previews: createPreviews(bot),
    uploads: createUploads(client),
  };
}
