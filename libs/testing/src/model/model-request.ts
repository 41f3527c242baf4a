import type { IncomingHttpHeaders } from 'node:http';
import type { Format, Part, Prompt } from './format.ts';

const MAX_IMAGE_BASE64_LENGTH = 5 * 1024 * 1024;

/** What a model was asked, the same for every wire format. */
export interface ModelRequest {
  format: Format['name'];
  model: string;
  key: string;
  headers: IncomingHttpHeaders;
  system: string;
  tools: string[];
  /** Each block of text, in order. */
  messages: { role: 'user' | 'assistant'; text: string }[];
  /** The user's last block of text. */
  text: string;
  files: { mediaType: string; base64: string }[];
  /** The results of tool calls, in order. */
  results: string[];
  /** How many replies with tool calls it holds. */
  round: number;
  /** The size of the body. */
  bytes: number;
}

const callsIn = (parts: Part[] = []): string[] => parts.flatMap((part) => ('call' in part ? [part.call.id] : []));

export function summaryOf({
  messages: all,
  ...rest
}: Prompt): Omit<ModelRequest, 'format' | 'key' | 'headers' | 'bytes'> {
  const messages = all.flatMap(({ role, parts }) =>
    parts.flatMap((part) => ('text' in part ? [{ role, ...part }] : [])),
  );
  const parts = all.flatMap((message) => message.parts);
  return {
    ...rest,
    messages,
    text: messages.findLast(({ role }) => role === 'user')?.text ?? '',
    files: parts.flatMap((part) => ('file' in part ? [part.file] : [])),
    results: parts.flatMap((part) => ('result' in part ? [part.result.text] : [])),
    round: all.filter((message) => callsIn(message.parts).length > 0).length,
  };
}

/** What a provider would refuse, beyond the shape of the body. */
export function faultIn({ tools, messages }: Prompt): string | undefined {
  if (new Set(tools).size < tools.length) return 'Tool names must be unique.';
  if (tools.some((name) => !/^[\w-]{1,64}$/.test(name))) return 'A tool name does not match the pattern.';
  if (messages.at(-1)?.role !== 'user') return 'The conversation must end with a user message.';
  for (const [index, { parts }] of messages.entries()) {
    if (parts.length === 0 || parts.some((part) => 'text' in part && part.text.trim() === '')) {
      return `messages.${index}: text must not be empty.`;
    }
    const answered = parts.flatMap((part) => ('result' in part ? [part.result.callId] : []));
    if (
      answered.sort().join() !==
      callsIn(messages[index - 1]?.parts)
        .sort()
        .join()
    ) {
      return `messages.${index}: each tool call needs its result in the next message, and each result its call.`;
    }
    const images = parts.flatMap((part) =>
      'file' in part && part.file.mediaType.startsWith('image/') ? [part.file] : [],
    );
    if (images.some(({ base64 }) => base64.length > MAX_IMAGE_BASE64_LENGTH)) {
      return `messages.${index}: image exceeds 5 MB maximum.`;
    }
  }
  return undefined;
}
