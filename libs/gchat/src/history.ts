import type { MessageQuery } from '@onedoor/contracts';
import { patiently } from './faults.ts';
import type { Google } from './google.ts';
import { Message } from './wire.ts';

const PAGE_MESSAGES = 1000;

/** The latest messages, oldest first. */
export async function listMessages(
  google: Google,
  { room: parent, thread, sinceMs }: Omit<MessageQuery, 'limit'>,
  maxPages: number,
  signal: AbortSignal,
): Promise<{ messages: Message[]; complete: boolean }> {
  const { spaces } = await google.chat('chat.app.messages.readonly');
  const conditions = [
    sinceMs && `create_time > "${new Date(sinceMs).toISOString()}"`,
    thread && `thread.name = ${parent}/threads/${thread.replace(/[^\w-]/g, '')}`,
  ];
  const query = { parent, pageSize: PAGE_MESSAGES, orderBy: 'createTime desc' };
  const filter = conditions.filter(Boolean).join(' AND ') || undefined;
  const messages: Message[] = [];
  let pageToken: string | undefined;
  for (let pages = 0; pages === 0 || (pageToken && pages < maxPages); pages++) {
    const page = await patiently(() => spaces.messages.list({ ...query, filter, pageToken }), signal);
    messages.push(...(page.messages ?? []).flatMap((message) => Message.safeParse(message).data ?? []));
    pageToken = page.nextPageToken || undefined;
  }
  return { messages: messages.reverse(), complete: !pageToken };
}
