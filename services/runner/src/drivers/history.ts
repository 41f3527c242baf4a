import type { Turn } from '@onedoor/agent';
import { MAX_HISTORY_BYTES } from '@onedoor/contracts';
import type { PastTurn } from '../protocol.ts';

/** The newest messages that fit in the limit, oldest first. */
export function recentMessages(turns: PastTurn[]): Turn['history'] {
  const messages = turns.flatMap(({ text, response }): Turn['history'] => [
    { role: 'user', text },
    ...(response === undefined ? [] : [{ role: 'assistant', text: response } as const]),
  ]);
  let bytes = 0;
  const tooOld = messages.findLastIndex(({ text }) => {
    bytes += Buffer.byteLength(text);
    return bytes > MAX_HISTORY_BYTES;
  });
  return messages.slice(tooOld + 1);
}
