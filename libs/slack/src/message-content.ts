import { MAX_FILES_PER_RUN, type PlatformFile, type Said } from '@onedoor/contracts';
import { z } from 'zod';
import { readMrkdwn } from './mrkdwn.ts';
import { quoted, readBlocks } from './rich-text.ts';

/** The others are notices, such as an edit or a join. */
export const SPOKEN_SUBTYPES = new Set([undefined, 'thread_broadcast', 'file_share', 'me_message', 'bot_message']);

// What Slack adds around a message's text is read leniently: an odd attachment must not cost the message, or the others.
const lenient = <Schema extends z.ZodType>(schema: Schema) => schema.optional().catch(undefined);
const lenientList = <Item extends z.ZodType>(item: Item) =>
  lenient(z.array(lenient(item)).transform((items) => items.filter((one) => one !== undefined)));
const Words = lenient(z.string());

const File = z.object({
  id: z.string().min(1).max(100),
  name: Words,
  mimetype: Words,
  url_private: Words,
  url_private_download: Words,
});

const Blocks = lenientList(z.looseObject({ type: z.string() }));

const Attachment = z.object({
  is_share: lenient(z.boolean()),
  is_msg_unfurl: lenient(z.boolean()),
  from_url: Words,
  author_name: Words,
  pretext: Words,
  title: Words,
  text: Words,
  fallback: Words,
  fields: lenientList(
    z.object({ title: Words, value: z.union([z.string(), z.number().transform(String)]).default('') }),
  ),
  files: lenientList(File),
  blocks: Blocks,
  message_blocks: lenientList(z.object({ message: z.object({ blocks: Blocks }) })),
});

export const MessageBody = z.object({
  text: z.string().default(''),
  blocks: Blocks,
  files: lenientList(File),
  attachments: lenientList(Attachment),
  username: Words,
  bot_profile: lenient(z.object({ name: Words })),
});
export type MessageBody = z.infer<typeof MessageBody>;

/** A message as a person reads it. Forwards, pasted tables and most of an app's alert are not in Slack's `text`. */
export function readMessage({ text, blocks = [], files = [], attachments = [] }: MessageBody): Said {
  const references = new Set<string>();
  const written = readMrkdwn(text, references).trim();
  // Rich text repeats `text`, which is the copy that the mention of the bot was taken from.
  const shown = readBlocks(
    blocks.filter(({ type }) => type !== 'rich_text'),
    references,
  );
  const pieces = [shown.includes(written) ? '' : written, shown];
  for (const attachment of attachments) pieces.push(readAttachment(attachment, references));

  const all = [...files, ...attachments.flatMap((attachment) => attachment.files ?? [])];
  if (all.length > MAX_FILES_PER_RUN)
    pieces.push(`(Only the first ${MAX_FILES_PER_RUN} of ${all.length} files were read.)`);
  return {
    text: pieces.filter(Boolean).join('\n\n'),
    references: references.size > 0 ? [...references] : undefined,
    files: all.length > 0 ? all.slice(0, MAX_FILES_PER_RUN).map(fileOf) : undefined,
  };
}

/** An app may send rich text and no `text` at all. */
export function readBotMessage(message: MessageBody): Said {
  return readMessage(message.text ? message : { ...message, blocks: [{ type: 'section', fields: message.blocks }] });
}

export function namesOfBot({ username, bot_profile: profile }: MessageBody): string[] {
  return [username, profile?.name].flatMap((name) => (name ? name.slice(0, 100) : []));
}

function readAttachment(attachment: z.infer<typeof Attachment>, references: Set<string>): string {
  const { author_name: author, pretext, title, text, fallback, fields = [], blocks } = attachment;
  const read = (markup = ''): string => readMrkdwn(markup, references);
  const lines = (...pieces: string[]): string => pieces.filter(Boolean).join('\n');
  if (attachment.is_share || attachment.is_msg_unfurl) {
    const original = attachment.message_blocks?.flatMap(({ message }) => message.blocks ?? []);
    const said = lines(readBlocks(original, references) || read(text), readBlocks(blocks, references));
    return `Forwarded${author ? ` from ${author}` : ''}:${said && `\n${quoted(said)}`}`;
  }
  // A link's preview is not something that the sender said.
  if (attachment.from_url) return '';
  const details = fields.map((field) => read(field.title ? `${field.title}: ${field.value}` : field.value));
  return lines(read(pretext), read(title), read(text), ...details, readBlocks(blocks, references)) || read(fallback);
}

function fileOf(file: z.infer<typeof File>): PlatformFile {
  const mediaType = file.mimetype || 'application/octet-stream';
  return { id: file.id, name: file.name || file.id, mediaType, url: file.url_private_download ?? file.url_private };
}
