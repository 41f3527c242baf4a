import type { IncomingMessage } from 'node:http';

export interface Call {
  id: string;
  name: string;
  input: unknown;
}

export interface Result {
  callId: string;
  text: string;
}

/** One block of a message, whatever the wire format. */
export type Part =
  { text: string } | { file: { mediaType: string; base64: string } } | { call: Call } | { result: Result };

export interface Prompt {
  model: string;
  system: string;
  tools: string[];
  messages: { role: 'user' | 'assistant'; parts: Part[] }[];
}

export interface Answer {
  pieces: string[];
  calls: Call[];
  /** It ran into the limit on output. */
  truncated: boolean;
  usage: { input: number; output: number };
}

export type Refusal = 'wrong-key' | 'invalid' | 'rate-limit' | 'overload' | 'overflow';

/** A provider's wire format. */
export interface Format {
  name: 'anthropic' | 'openai' | 'google';
  path: RegExp;
  keyOf(request: IncomingMessage): unknown;
  /** Throws on a body that is not in this format. */
  read(body: unknown, url: string): Prompt;
  /** Its server-sent events, each ready to write. */
  stream(answer: Answer): string[];
  /** `detail` is the key that was sent, or what is wrong with the request. */
  refuse(why: Refusal, detail: string): { status: number; body: object };
  /** An error in a stream that has begun. */
  interruption: string;
}

export function sse(data: object, event?: string): string {
  return `${event ? `event: ${event}\n` : ''}data: ${JSON.stringify(data)}\n\n`;
}

/** Providers stream a call's arguments as fragments of JSON. A string stands for arguments that are not JSON. */
export function fragmentsOf(input: unknown): string[] {
  const json = typeof input === 'string' ? input : JSON.stringify(input);
  return [json.slice(0, json.length / 2), json.slice(json.length / 2)];
}
