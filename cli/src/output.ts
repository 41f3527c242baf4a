import { OnedoorError } from '@onedoor/contracts';
import type { ZodType } from 'zod';

/** Text from people and models must not steer the terminal. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, '');
}

export function print(text: string): void {
  process.stdout.write(`${printable(text)}\n`);
}

/** For words around a result, so that standard output holds the result alone. */
export function remark(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

export function printTable(heads: string[], rows: string[][], whenEmpty: string): void {
  if (rows.length === 0) {
    remark(whenEmpty);
    return;
  }
  const all = [heads, ...rows].map((row) => row.map((cell) => cell.replace(/\s+/g, ' ')));
  const widths = heads.map((_, column) => all.reduce((width, row) => Math.max(width, row[column]?.length ?? 0), 0));
  for (const row of all)
    print(
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join('  ')
        .trimEnd(),
    );
}

/** Checks a value that was typed on the command line. */
export function parseFlag<Value>(flag: string, schema: ZodType<Value>, value: unknown): Value {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  throw new OnedoorError('cli.bad_flag', `${flag} ${parsed.error.issues[0]?.message}.`);
}
