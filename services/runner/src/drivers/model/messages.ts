import { isUtf8 } from 'node:buffer';
import type { Attachment } from '@onedoor/agent';
import type { ModelMessage, UserContent } from 'ai';
import type { PastTurn } from '../../protocol.ts';
import { cutTo } from '../../tools/cut-to.ts';
import type { ToolCall } from '../../tools/toolbox.ts';
import type { StepOutcome } from '../../worker/steps.ts';

const IMAGE = /^image\/(png|jpeg|gif|webp)$/;
const PDF = 'application/pdf';

/** One model call that asked for tools, and what they gave. */
export interface Round {
  messages: ModelMessage[];
  results: { call: ToolCall; outcome: StepOutcome<string | undefined> }[];
}

export interface Past {
  summary: string | undefined;
  turns: PastTurn[];
}

type Spoken = Pick<PastTurn, 'author' | 'text' | 'attachments'>;

/** All that a prompt is made from. */
export interface Conversation {
  past: Past;
  latest: Spoken;
  plan: string | undefined;
  rounds: Round[];
  /** The summary, each text file and each result are cut to this. */
  maxLength: number;
  /** The images and PDFs that the model would not take. */
  withheld: Set<Attachment>;
}

export function spoken(author: string, text: string): string {
  return `${author.replace(/\s+/g, ' ')}: ${text}`;
}

export function isMedia({ mediaType }: Attachment): boolean {
  return IMAGE.test(mediaType) || mediaType === PDF;
}

export function messagesOf(conversation: Conversation): ModelMessage[] {
  const { past, latest, plan, rounds, maxLength } = conversation;
  const messages: ModelMessage[] = past.summary
    ? [{ role: 'user', content: `Summary of the conversation so far:\n${cutTo(past.summary, maxLength)}` }]
    : [];
  for (const turn of past.turns) {
    messages.push(userMessage(turn, conversation));
    if (turn.response?.trim()) messages.push({ role: 'assistant', content: turn.response });
  }
  messages.push(userMessage(latest, conversation));
  if (plan !== undefined) {
    messages.push(
      { role: 'assistant', content: plan },
      { role: 'user', content: 'The plan is approved. Carry it out.' },
    );
  }
  for (const round of rounds) {
    messages.push(...round.messages, {
      role: 'tool',
      content: round.results.map(({ call: { toolCallId, toolName }, outcome }) => ({
        type: 'tool-result',
        toolCallId,
        toolName,
        output:
          outcome.status === 'done'
            ? { type: 'text', value: cutTo(outcome.value || '(empty)', maxLength) }
            : { type: 'error-text', value: cutTo(outcome.reason, maxLength) },
      })),
    });
  }
  return messages;
}

function userMessage({ author, text, attachments = [] }: Spoken, conversation: Conversation): ModelMessage {
  const said = spoken(author, text);
  const files = attachments.map((attachment) => partOf(attachment, conversation));
  return { role: 'user', content: files.length > 0 ? [{ type: 'text', text: said }, ...files] : said };
}

function partOf(attachment: Attachment, { maxLength, withheld }: Conversation): Exclude<UserContent, string>[number] {
  const { name, mediaType, bytes } = attachment;
  const note = (why: string) => ({ type: 'text', text: `(The attachment ${name} ${why}. Tell the person.)` }) as const;
  if (withheld.has(attachment)) return note('was left out, since your provider would not take it');
  if (IMAGE.test(mediaType)) return { type: 'image', image: bytes, mediaType };
  if (mediaType === PDF) return { type: 'file', data: bytes, mediaType, filename: name };
  // Source code and settings come under every kind of type: a .ts file counts as video.
  if (!mediaType.startsWith('text/') && !isUtf8(bytes)) return note(`is of type ${mediaType}, which you cannot read`);
  return { type: 'text', text: `The attachment ${name}:\n${cutTo(new TextDecoder().decode(bytes), maxLength)}` };
}

/** The characters of text in these messages. */
export function lengthOf(messages: ModelMessage[]): number {
  const parts = messages.flatMap(({ content }): unknown[] => (typeof content === 'string' ? [content] : content));
  const isFile = (part: unknown): boolean => /^(image|file)$/.test((part as { type?: string }).type ?? '');
  return parts.reduce<number>((sum, part) => sum + (isFile(part) ? 0 : JSON.stringify(part).length), 0);
}
