import { createInterface } from 'node:readline/promises';
import { text } from 'node:stream/consumers';
import { Email, OnedoorError } from '@onedoor/contracts';
import { z } from 'zod';
import { type ClientOptions, withClient } from '../client.ts';
import { parseFlag, printTable, remark } from '../output.ts';

const MAX_SECRET_LENGTH = 64 * 1024;
const Name = z.string().regex(/^[\w-]{1,100}$/, 'must be letters, digits, "-" or "_", such as ANTHROPIC_KEY');

interface SecretOptions extends ClientOptions {
  owner: string;
}

/** The value comes from standard input, so that it is in neither the shell's history nor the process list. */
export function setSecret(given: string, options: SecretOptions): Promise<void> {
  const [name, owner] = [parseFlag('The name', Name, given), parseFlag('--owner', Email, options.owner)];
  return withClient(options, async ({ log }) => {
    const value = (process.stdin.isTTY ? await askUnseen(name) : await text(process.stdin)).trim();
    if (value === '' || value.length > MAX_SECRET_LENGTH) {
      throw new OnedoorError(
        'cli.bad_secret',
        'A secret must be from 1 character to 64 KB. Type it, or pipe it to this command.',
      );
    }
    await log.secrets.set(owner, name, value);
    remark(`Stored ${name} for ${owner}. The config reads it as \${owner.${name}}.`);
  });
}

async function askUnseen(name: string): Promise<string> {
  remark(`Type or paste ${name}, then press Enter. It is not shown.`);
  const lines = createInterface({ input: process.stdin, terminal: true });
  return lines.question('').finally(() => lines.close());
}

export function listSecrets(options: SecretOptions): Promise<void> {
  const owner = parseFlag('--owner', Email, options.owner);
  return withClient(options, async ({ log }) => {
    const rows = (await log.secrets.names(owner)).map((name) => [name]);
    printTable(['NAME'], rows, `${owner} has no secrets.`);
  });
}

export function deleteSecret(given: string, options: SecretOptions): Promise<void> {
  const [name, owner] = [parseFlag('The name', Name, given), parseFlag('--owner', Email, options.owner)];
  return withClient(options, async ({ log }) => {
    if (!(await log.secrets.names(owner)).includes(name))
      throw new OnedoorError('not_found', `${owner} has no secret ${name}.`);
    await log.secrets.delete(owner, name);
    remark(`Deleted ${name} of ${owner}.`);
  });
}
