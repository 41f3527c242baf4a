import type { Attachment } from '@onedoor/agent';
import type { ModelMessage, UserContent } from 'ai';
import type { Job, PastTurn } from '../../protocol.ts';
import { cutTo, type ToolCall } from '../../tools/toolbox.ts';
import type { StepOutcome } from '../../worker/steps.ts';

const IMAGE = /^image\/(png|jpeg|gif|webp)$/;
const TEXT = /^text\/|[/+](json|xml|x?-?yaml|javascript|sql)$/;

/** One model call that asked for tools, and what they gave. */
export interface Round {
  messages: ModelMessage[];
  results: { call: ToolCall; outcome: StepOutcome<string | undefined> }[];
}

export function spoken(author: string, text: string): string {
  return `${author.replace(/\s+/g, ' ')}: ${text}`;
}

export function pastMessages(summary: string | undefined, turns: PastTurn[]): ModelMessage[] {
  const messages: ModelMessage[] = summary
    ? [{ role: 'user', content: `Summary of the conversation so far:\n${summary}` }]
    : [];
  for (const { author, text, response } of turns) {
    messages.push({ role: 'user', content: spoken(author, text) });
    if (response?.trim()) messages.push({ role: 'assistant', content: response });
  }
  return messages;
}

/** The message that this turn answers, and the rounds of tools since. Files and results are cut to `maxLength` each. */
export function turnMessages(job: Job, plan: string | undefined, rounds: Round[], maxLength: number): ModelMessage[] {
  const said = spoken(job.sender.name, job.text);
  const files = job.attachments.map((attachment) => partOf(attachment, maxLength));
  const messages: ModelMessage[] = [
    { role: 'user', content: files.length > 0 ? [{ type: 'text', text: said }, ...files] : said },
  ];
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

function partOf({ name, mediaType, bytes }: Attachment, maxLength: number): Exclude<UserContent, string>[number] {
  if (IMAGE.test(mediaType)) return { type: 'image', image: bytes, mediaType };
  if (mediaType === 'application/pdf') return { type: 'file', data: bytes, mediaType, filename: name };
  if (!TEXT.test(mediaType))
    return { type: 'text', text: `(The attachment ${name} is of type ${mediaType}, which you cannot read.)` };
  return { type: 'text', text: `The attachment ${name}:\n${cutTo(new TextDecoder().decode(bytes), maxLength)}` };
}

/** The characters of text in these messages. */
export function lengthOf(messages: ModelMessage[]): number {
  const parts = messages.flatMap(({ content }): unknown[] => (typeof content === 'string' ? [content] : content));
  const isFile = (part: unknown): boolean => /^(image|file)$/.test((part as { type?: string }).type ?? '');
  return parts.reduce<number>((sum, part) => sum + (isFile(part) ? 0 : JSON.stringify(part).length), 0);
}
