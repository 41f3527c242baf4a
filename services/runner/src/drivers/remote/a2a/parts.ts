import { Message, type Part, Role } from '@a2a-js/sdk';
import type { Attachment } from '@onedoor/agent';
import { jsonBlock } from '../answer-text.ts';
import type { RemoteFile } from '../remote.ts';

export function userMessage(
  ids: { messageId: string; contextId: string; taskId?: string },
  text: string,
  attachments: Attachment[],
): Message {
  const message = Message.fromJSON({ ...ids, role: Role.ROLE_USER, parts: [{ text }] });
  for (const { name, mediaType, bytes } of attachments) {
    const content = { $case: 'raw', value: Buffer.from(bytes) } as const;
    message.parts.push({ content, filename: name, mediaType, metadata: undefined });
  }
  return message;
}

/** Parts of text are pieces of one stream, so nothing is put between them. */
export function textOf(parts: Part[] = []): string {
  return parts.map(markdownOf).join('');
}

function markdownOf({ content, filename }: Part): string {
  if (content?.$case === 'text') return filename ? '' : content.value;
  if (content?.$case === 'data') return `\n\n${jsonBlock(content.value)}\n\n`;
  // It is linked and never fetched, so that an agent cannot make a runner read from its own network.
  const url = content?.$case === 'url' ? URL.parse(content.value) : null;
  if (!url) return '';
  const label = (filename || 'file').replace(/\s+/g, ' ').replace(/[\\[\]<>*`]/g, '\\$&');
  return /^https?:$/.test(url.protocol)
    ? `\n\n[${label}](${url.href.replaceAll('(', '%28').replaceAll(')', '%29')})\n\n`
    : `\n\n${label}: \`${url.href.replaceAll('`', '%60')}\`\n\n`;
}

/** A part that repeats the name of the one before, or says nothing of itself, is the next chunk of that file. */
export function filesOf(parts: Part[] = [], fallbackName = ''): RemoteFile[] {
  const files: { filename: string; mediaType: string; chunks: Buffer[] }[] = [];
  for (const { content, filename, mediaType } of parts) {
    if (content?.$case !== 'raw' && !(content?.$case === 'text' && filename)) continue;
    const chunk = content.$case === 'raw' ? content.value : Buffer.from(content.value);
    const last = files.at(-1);
    if (last && (filename ? filename === last.filename : !mediaType)) last.chunks.push(chunk);
    else files.push({ filename, mediaType, chunks: [chunk] });
  }
  return files.map(({ filename, mediaType, chunks }) => ({
    name: filename || fallbackName || 'file',
    mediaType,
    data: Buffer.concat(chunks),
  }));
}
