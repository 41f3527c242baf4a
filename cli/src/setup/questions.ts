import { createInterface } from 'node:readline';
import { Writable } from 'node:stream';
import type { ZodType } from 'zod';
import { parseFlag, remark } from '../output.ts';

export interface Question<Value> {
  text: string;
  /** How an error names it: its flag, or its variable. */
  name: string;
  schema: ZodType<Value>;
  given?: string;
  otherwise?: string;
  secret?: boolean;
}

export interface Questions {
  ask<Value>(question: Question<Value>): Promise<Value>;
  close(): void;
}

/** Takes each answer from its flag, else from standard input if `interactive`, else from its default. */
export function openQuestions(interactive: boolean): Questions {
  let isMuted = false;
  const output = new Writable({
    write(chunk, _encoding, done) {
      if (!isMuted) process.stderr.write(chunk);
      done();
    },
  });
  const terminal = process.stdin.isTTY === true;
  const reader = interactive ? createInterface({ input: process.stdin, output, terminal }) : undefined;
  reader?.on('SIGINT', () => process.exit(130));
  const lines = reader?.[Symbol.asyncIterator]();

  async function ask<Value>(question: Question<Value>): Promise<Value> {
    const { text, name, schema, given, otherwise = '', secret = false } = question;
    if (given !== undefined || !lines) return parseFlag(name, schema, (given ?? otherwise).trim());
    remark(`${text}${secret ? ' (not shown; Enter skips it)' : otherwise && ` [${otherwise}]`}`);
    isMuted = secret;
    const answer = String((await lines.next()).value ?? '').trim() || otherwise;
    isMuted = false;
    const problem = terminal && schema.safeParse(answer).error?.issues[0]?.message;
    if (!problem || process.stdin.isPaused()) return parseFlag(name, schema, answer);
    remark(`It ${problem}.`);
    return ask(question);
  }
  return { ask, close: () => reader?.close() };
}
