import { setTimeout as sleep } from 'node:timers/promises';
import type { Courier, Post, PreviewPost } from '@onedoor/contracts';
import { LRUCache } from 'lru-cache';
import { clientIdOf } from './ids.ts';
import { escapeMarkdown } from './inert.ts';
import { type App, deletePost, editPost, findPost, sendPost } from './posting.ts';

/** A space takes one write a second, from all its apps together. */
const WRITE_INTERVAL_MS = 1000;
/** So previews take at most half of that. */
const SPACE_EDIT_INTERVAL_MS = 2 * WRITE_INTERVAL_MS;
/** And a tenth of the project's 50 a second. */
const PROJECT_EDIT_INTERVAL_MS = 200;
const MAX_TOOLS_SHOWN = 3;

export function createCourier(app: App): Courier {
  /** When each space was last written to. */
  const written = new LRUCache<string, number>({ max: 10_000 });
  const sinceWriteMs = ({ to }: Post): number => Date.now() - (written.get(to.room) ?? 0);
  async function writing<Result>({ to }: Post, write: Promise<Result>): Promise<Result> {
    written.set(to.room, Date.now());
    const result = await write;
    written.set(to.room, Date.now());
    return result;
  }
  async function afterLastWrite(post: Post): Promise<void> {
    const waitMs = WRITE_INTERVAL_MS - sinceWriteMs(post);
    if (waitMs > 0) await sleep(waitMs);
  }

  return {
    post: (post, startByMs) => writing(post, sendPost(app, post, startByMs)),
    find: (post) => findPost(app, post),
    replace: (post, messageId) => afterLastWrite(post).then(() => writing(post, editPost(app, post, messageId))),
    remove: (post, messageId) => afterLastWrite(post).then(() => writing(post, deletePost(app, post, messageId))),
    previews: {
      open: (preview, startByMs) => writing(preview, sendPost(app, postOf(preview), startByMs)),
      // By an edit, which an app may always make to its own message. Here a wrong "not-sent" would leave half an answer.
      async find(preview) {
        const result = await writing(preview, editPost(app, postOf(preview), clientIdOf(preview.id)));
        return result.kind === 'refused' ? { kind: 'not-sent', cause: result.cause } : result;
      },
      update: async (preview, messageId) =>
        sinceWriteMs(preview) < SPACE_EDIT_INTERVAL_MS
          ? { kind: 'not-sent', cause: "It is not yet its space's turn." }
          : writing(preview, editPost(app, postOf(preview), messageId)),
      intervalMs: () => PROJECT_EDIT_INTERVAL_MS,
    },
  };
}

function postOf({ text, tools, ...preview }: PreviewPost): Post {
  const running = tools.filter(({ status }) => status === 'running').slice(-MAX_TOOLS_SHOWN);
  const doing = running.length > 0 ? `Using ${running.map(({ name }) => escapeMarkdown(name)).join(', ')}` : 'Working';
  // Above the text, which may end inside a code block.
  return { ...preview, text: running.length > 0 || !text ? `*${doing}…*\n\n${text}`.trimEnd() : text };
}
