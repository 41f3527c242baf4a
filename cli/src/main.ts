#!/usr/bin/env node
import { createProgram } from './program/program.ts';

/** Errors whose message says all that a person needs. Any other is a bug, and shows its stack. */
const EXPLAINED = new Set(['OnedoorError', 'ServerError']);

try {
  await createProgram().parseAsync();
} catch (error) {
  console.error(error instanceof Error && EXPLAINED.has(error.name) ? error.message : error);
  process.exitCode = 1;
}
// Exits once the output is written, without waiting for idle connections to time out.
process.stdout.write('', () => process.stderr.write('', () => process.exit()));
