import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { OnedoorError } from '@onedoor/contracts';
import { parse } from 'dotenv';
import type { Path } from './problems.ts';
import { readText } from './read-text.ts';

/** `${NAME}`, `${owner.NAME}` or `${sealed.NAME}`. A doubled `$` stands for a literal one. */
const VARIABLE = /\$(\$?)\{\s*(?:(owner|sealed)\.)?([\w-]+)\s*\}/g;
/** Onedoor reads these by itself, so no `${NAME}` in the config would report them as unset. */
const OWN_VARIABLE = /^(ONEDOOR_SECRET|CONNECTOR_EMAIL_\w+)$/i;

export interface Variable {
  scope: 'environment' | 'owner' | 'sealed';
  name: string;
}

export type Environment = Record<string, string | undefined>;

export function envFileOf(baseDir: string): string {
  return join(baseDir, '.env');
}

/** The process's environment, over the `.env` beside the config. */
export function readEnvironment(baseDir: string): Environment {
  const file = envFileOf(baseDir);
  // A folder of that name is a Python environment.
  const isThere = existsSync(file) && !statSync(file).isDirectory();
  const saved = isThere ? parse(readText(file)) : {};
  const environment = { ...saved, ...process.env };
  const miscased = Object.keys(saved).find((name) => OWN_VARIABLE.test(name) && !(name.toUpperCase() in environment));
  if (!miscased) return environment;
  throw new OnedoorError('config.invalid', `${file} sets ${miscased}. Write it as ${miscased.toUpperCase()}.`);
}

export function expand(text: string, lookUp: (variable: Variable) => string): string {
  return text.replace(VARIABLE, (whole, escaped: string, scope: Variable['scope'] | undefined, name: string) =>
    escaped ? whole.slice(1) : lookUp({ scope: scope ?? 'environment', name }),
  );
}

export function variablesIn(text: string): Variable[] {
  const variables: Variable[] = [];
  expand(text, (variable) => String(variables.push(variable)));
  return variables;
}

/** A copy of a JSON-like value, with each string replaced. */
export function mapStrings<Value>(value: Value, change: (text: string, path: Path) => string, path: Path = []): Value {
  if (typeof value === 'string') return change(value, path) as Value;
  if (Array.isArray(value)) return value.map((item, index) => mapStrings(item, change, [...path, index])) as Value;
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, mapStrings(item, change, [...path, key])]),
  ) as Value;
}
