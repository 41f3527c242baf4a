import { MAX_FILES_PER_RUN, type PlatformFile, type Said } from '@onedoor/contracts';
import { z } from 'zod';
import { readMrkdwn } from './mrkdwn.ts';

// What Slack adds around a message's text is read leniently: an odd attachment must not cost the message.
const lenientList = <Item extends z.ZodType>(item: Item) => z.array(item).optional().catch(undefined);

const File = z.object({
  id: z.string().min(1).max(100),
  name: z.string().nullish(),
  mimetype: z.string().nullish(),
  url_private: z.string().optional(),
  url_private_download: z.string().optional(),
});

const Block = z.object({ type: z.string(), rows: z.array(z.array(z.unknown())).optional() });

const Attachment = z.object({
  is_share: z.boolean().optional(),
  author_name: z.string().optional(),
  text: z.string().optional(),
  files: lenientList(File),
  blocks: lenientList(Block),
});

export const MessageBody = z.object({
  text: z.string().default(''),
  files: lenientList(File),
  attachments: lenientList(Attachment),
});
export type MessageBody = z.infer<typeof MessageBody>;

/** A message as a person reads it. Forwarded messages and pasted tables are not in Slack's `text`. */
export function readMessage({ text, files = [], attachments = [] }: MessageBody): Said {
  const references = new Set<string>();
  const pieces = [readMrkdwn(text, references).text.trim()];
  for (const attachment of attachments) {
    if (attachment.is_share && attachment.text) {
      const quoted = readMrkdwn(attachment.text, references).text.replace(/^/gm, '> ');
      pieces.push(`Forwarded${attachment.author_name ? ` from ${attachment.author_name}` : ''}:\n${quoted}`);
    }
    for (const { type, rows } of attachment.blocks ?? []) if (type === 'table' && rows) pieces.push(tableOf(rows));
  }
  const all = [...files, ...attachments.flatMap((attachment) => attachment.files ?? [])];
  if (all.length > MAX_FILES_PER_RUN)
    pieces.push(`(Only the first ${MAX_FILES_PER_RUN} of ${all.length} files were read.)`);
  return {
    text: pieces.filter(Boolean).join('\n\n'),
    references: references.size > 0 ? [...references] : undefined,
    files: all.length > 0 ? all.slice(0, MAX_FILES_PER_RUN).map(fileOf) : undefined,
  };
}

function fileOf(file: z.infer<typeof File>): PlatformFile {
  const mediaType = file.mimetype || 'application/octet-stream';
  return { id: file.id, name: file.name || file.id, mediaType, url: file.url_private_download ?? file.url_private };
}

function tableOf(rows: unknown[][]): string {
  const cellOf = (cell: unknown): string => textOf(cell).replaceAll('|', '\\|').replaceAll('\n', ' ');
  const lines = rows.map((row) => `| ${row.map(cellOf).join(' | ')} |`);
  lines.splice(1, 0, `|${' --- |'.repeat(rows[0]?.length ?? 0)}`);
  return lines.join('\n');
}

function textOf(node: unknown): string {
  if (typeof node !== 'object' || node === null) return '';
  const { elements, text, value, url, name, user_id: userId } = node as Record<string, unknown>;
  if (Array.isArray(elements)) return elements.map(textOf).join('');
  return String(text ?? value ?? url ?? (userId ? `@${userId}` : name ? `:${name}:` : ''));
}
