import type { Interrupt, Message } from '@ag-ui/client';
import { z } from 'zod';
import { jsonBlock, paragraphs } from '../answer-text.ts';
import type { Question } from '../remote.ts';

type Schema = NonNullable<Interrupt['responseSchema']>;

const YES = /^(y|yes|ok|okay|approved?|confirm(ed)?|true)[.!]?$/i;
const NO = /^(n|no|deny|denied|reject(ed)?|false)[.!]?$/i;
const APPROVAL: Schema = { type: 'object', properties: { approved: { type: 'boolean' } }, required: ['approved'] };

/** A person answers in words, and the agent expects a value of its schema. */
export function questionOf(interrupt: Interrupt, messages: Message[]): Question {
  const schema = interrupt.responseSchema ?? impliedSchema(interrupt);
  const field = soleFieldOf(schema);
  const wanted: Schema = field === undefined ? schema : (schema.properties?.[field] ?? {});
  const call = messages
    .flatMap((message) => (message.role === 'assistant' ? (message.toolCalls ?? []) : []))
    .find(({ id }) => id === interrupt.toolCallId)?.function;
  const details =
    call &&
    `It wants to run \`${call.name.replaceAll('`', "'")}\` with:\n${jsonBlock(parsed(call.arguments) ?? call.arguments)}`;

  return {
    text: paragraphs([interrupt.message, details, hintFor(wanted)]),
    read(answer) {
      const words = answer.trim();
      const option = wanted.enum?.find((value: unknown) => String(value).toLowerCase() === words.toLowerCase());
      const decision = YES.test(words) || (NO.test(words) ? false : undefined);
      const values = [option, words, decision, parsed(words)].filter((value) => value !== undefined);
      const candidates = field === undefined ? values : [parsed(words), ...values.map((value) => ({ [field]: value }))];
      const validator = validatorOf(schema);
      return candidates.find((candidate) => validator.safeParse(candidate).success);
    },
  };
}

/** The word "no" must not reach an agent that takes any text for consent. */
function impliedSchema({ reason, toolCallId }: Interrupt): Schema {
  if (reason === 'confirmation') return { type: 'boolean' };
  return reason === 'tool_call' || (toolCallId && reason !== 'input_required') ? APPROVAL : { type: 'string' };
}

function soleFieldOf({ required, properties = {} }: Schema): string | undefined {
  const fields: string[] = required?.length ? required : Object.keys(properties);
  if (fields.length === 1) return fields[0];
  return !required?.length && fields.includes('approved') ? 'approved' : undefined;
}

function hintFor(schema: Schema): string {
  if (Array.isArray(schema.enum)) return `Answer with one of: ${schema.enum.join(', ')}.`;
  if (schema.type === 'boolean') return 'Answer yes or no.';
  if (schema.type === 'number' || schema.type === 'integer') return 'Answer with a number.';
  return schema.type === 'string' ? '' : `Answer with JSON of this schema:\n${jsonBlock(schema)}`;
}

/** Of a schema that uses what the library lacks, only the type is checked. */
function validatorOf(schema: Schema): z.ZodType {
  try {
    return z.fromJSONSchema({ ...(schema.properties && { type: 'object' }), ...schema });
  } catch {
    return z.fromJSONSchema({ type: schema.type });
  }
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
