import { Email, MAX_TIMEOUT_MS } from '@onedoor/contracts';
import ms, { type StringValue } from 'ms';
import { z } from 'zod';

// The kinds of value that a config holds, in the forms that people type.

const BYTES_PER_UNIT: Record<string, number> = { kb: 2 ** 10, mb: 2 ** 20, gb: 2 ** 30, tb: 2 ** 40 };

export const Text = z.string().trim().min(1, 'must not be empty');

/** A variable always expands to text, so a number may arrive as one. */
const fromText = (value: unknown): unknown =>
  typeof value === 'string' && value.trim() !== '' && !Number.isNaN(+value) ? +value : value;
export const Whole = (least: number, most = Number.MAX_SAFE_INTEGER) =>
  z.preprocess(fromText, z.int().min(least).max(most));
export const Amount = z.preprocess(fromText, z.number().nonnegative());

export const Switch = z.union([z.boolean(), z.string().trim().pipe(z.stringbool())], {
  error: 'must be true or false',
});

export const HttpUrl = Text.pipe(
  z.url({ protocol: /^https?$/, error: 'must be a URL that starts with https:// or http://' }),
);

export const oneOrMany = <Item extends z.ZodType>(item: Item) =>
  z.preprocess((value) => (typeof value === 'string' ? [value] : value), z.array(item));

export const People = oneOrMany(Email);

export const anyCase = <Schema extends z.ZodType>(schema: Schema) =>
  z.preprocess((value) => (typeof value === 'string' ? value.trim().toLowerCase() : value), schema);

/** A bare number is refused, since it could be seconds or milliseconds. */
export function parseDurationMs(text: string): number | undefined {
  const durationMs = /[a-z]$/i.test(text.trim()) && text.length < 50 ? ms(text.trim() as StringValue) : undefined;
  return durationMs !== undefined && durationMs >= 1 ? Math.round(durationMs) : undefined;
}

export const Duration = z.unknown().transform((value, context) => {
  const durationMs = typeof value === 'string' ? parseDurationMs(value) : undefined;
  if (durationMs === undefined) context.addIssue('must be a duration with a unit, such as 90s, 15m or 24h');
  return durationMs ?? z.NEVER;
});

export const Timeout = Duration.pipe(z.number().max(MAX_TIMEOUT_MS, 'must be 7 days or less'));

export const Size = z.unknown().transform((value, context) => {
  const [, amount, unit = ''] = /^\s*(\d+(?:\.\d+)?)\s*([kmgt]b)\s*$/i.exec(String(value)) ?? [];
  const bytes = Math.round(Number(amount) * (BYTES_PER_UNIT[unit.toLowerCase()] ?? Number.NaN));
  if (!(bytes >= 2 ** 20)) context.addIssue('must be a size of 1MB or more, such as 500MB or 8GB');
  return bytes;
});
