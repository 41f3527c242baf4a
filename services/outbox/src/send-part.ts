import { type Courier, messageOf, type PartRow, type Post, type PostResult } from '@onedoor/contracts';
import type { Log } from '@onedoor/log';
import pLimit from 'p-limit';
import { SEND_DEADLINE_MS } from './policy.ts';
import type { PartResult } from './results.ts';

/** Each holds up to 50 MB in memory. */
const fewAtOnce = pLimit(4);

export function sendPart(courier: Courier, files: Log['files'], part: PartRow): Promise<PartResult['outcome']> {
  const { partId: id, to, author, format, text = '', card, subject, firstSentAtMs = 0, triedAtMs = 0 } = part;
  const post = { id, to: part.movedTo ? { ...to, room: part.movedTo } : to, author, format, text, card, subject };
  const startByMs = triedAtMs + SEND_DEADLINE_MS;
  if (part.replaces) return writeOver(courier, post, part.replaces, part);
  if (!part.file) return part.status === 'sending' ? courier.post(post, startByMs) : courier.find(post, firstSentAtMs);

  const { file, fileId } = part;
  const { uploads } = courier;
  if (!uploads) return Promise.resolve({ kind: 'refused', cause: 'Its platform takes no uploads.' });
  if (fileId) return part.status === 'sending' ? uploads.share(post, fileId, startByMs) : uploads.find(post, fileId);
  return fewAtOnce(async () => uploads.stage(text, await files.get(file))).catch((error) => ({
    kind: 'not-sent',
    cause: messageOf(error),
  }));
}

async function writeOver(courier: Courier, post: Post, messageId: string, part: PartRow): Promise<PostResult> {
  const cannot = { kind: 'refused', cause: 'Its platform cannot change a message.' } as const;
  const remove = async (): Promise<PostResult> => (await courier.remove?.(post, messageId)) ?? cannot;
  if (part.removes) return remove();
  const result = (await courier.replace?.(post, messageId)) ?? cannot;
  if (result.kind !== 'refused' || !part.preview) return result;
  // The answer will be posted afresh, so the half of it that is showing must go first.
  const removal = await remove();
  return removal.kind === 'sent' ? result : removal;
}
