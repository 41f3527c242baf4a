import { z } from 'zod';
import type { Message, Metadata } from '../message.ts';
import { parseJson } from '../parse-json.ts';
import type { Switches } from '../switches.ts';
import { type Args, Refusal } from './method.ts';

export type Content = Pick<Message, 'text' | 'format' | 'blocks' | 'attachments'>;

const MAX_MARKDOWN_LENGTH = 12_000;
const MAX_SECTION_LENGTH = 3_000;
const MAX_BLOCKS = 50;
const MAX_ATTACHMENTS = 100;
const TEXT_TRUNCATED_AT = 40_000;
const TEXT_PIECE = /.{1,4000}/gsu;

const LENGTH_IN: Record<Switches['lengthUnit'], (text: string) => number> = {
  utf16: (text) => text.length,
  'code-points': (text) => [...text].length,
  bytes: (text) => Buffer.byteLength(text),
};

const blocksSchema = z.array(
  z.looseObject({ type: z.string(), text: z.union([z.string(), z.looseObject({ text: z.string() })]).optional() }),
);
const metadataSchema = z.object({ event_type: z.string().min(1), event_payload: z.record(z.string(), z.unknown()) });

export function readContent(args: Args, switches: Switches): Content {
  const { text = '', markdown_text: markdown } = args;
  const attachments = args.attachments ? readAttachments(args.attachments) : undefined;
  if (markdown) {
    if (text || args.blocks) throw new Refusal('markdown_text_conflict');
    if (!markdown.trim()) throw new Refusal('no_text');
    const length = LENGTH_IN[switches.lengthUnit](markdown);
    checkSize({ markdownLength: length, totalLength: length }, switches);
    return { format: 'markdown', text: markdown, attachments };
  }
  const blocks = args.blocks ? readBlocks(args.blocks, switches) : [];
  if (blocks.length > 0) return { format: 'blocks', text, blocks, attachments };
  if (!text.trim() && !attachments?.length) throw new Refusal('no_text');
  return { format: 'text', text: text.slice(0, TEXT_TRUNCATED_AT), attachments };
}

/** Slack turns one long `text` into several messages. */
export function piecesOf({ format, text }: Content): string[] {
  return (format === 'text' && text.match(TEXT_PIECE)) || [text];
}

export function readMetadata(json: string, { metadataLimitBytes }: Switches): Metadata {
  const value = parseJson(json);
  if (value === undefined) throw new Refusal('invalid_metadata_format');
  if (Buffer.byteLength(json) > metadataLimitBytes) throw new Refusal('metadata_too_large');
  const metadata = metadataSchema.safeParse(value).data;
  if (!metadata) throw new Refusal('invalid_metadata_schema');
  return metadata;
}

function readBlocks(json: string, switches: Switches): unknown[] {
  const value = parseJson(json);
  if (!Array.isArray(value)) throw new Refusal('invalid_blocks_format');
  const blocks = blocksSchema.safeParse(value).data;
  if (!blocks || blocks.length > MAX_BLOCKS) throw new Refusal('invalid_blocks');
  const size = { markdownLength: 0, totalLength: 0 };
  for (const { type, text = '' } of blocks) {
    const length = LENGTH_IN[switches.lengthUnit](typeof text === 'string' ? text : text.text);
    if (type === 'section' && length > MAX_SECTION_LENGTH) throw new Refusal('invalid_blocks');
    if (type === 'markdown') size.markdownLength += length;
    size.totalLength += length;
  }
  checkSize(size, switches);
  return blocks;
}

function checkSize(size: { markdownLength: number; totalLength: number }, { blocksCeiling }: Switches): void {
  if (size.markdownLength > MAX_MARKDOWN_LENGTH) throw new Refusal('msg_too_long');
  if (size.totalLength > blocksCeiling) throw new Refusal('msg_blocks_too_long');
}

function readAttachments(json: string): unknown[] {
  const attachments = parseJson(json);
  if (!Array.isArray(attachments)) throw new Refusal('invalid_arguments');
  if (attachments.length > MAX_ATTACHMENTS) throw new Refusal('too_many_attachments');
  return attachments;
}
