import type { Command } from 'commander';
import { add, CONFIG, OWNER } from './options.ts';

const consoleCommands = () => import('../commands/console.ts');
const keys = () => import('../commands/keys.ts');
const secrets = () => import('../commands/secrets.ts');

export function addCredentialCommands(program: Command): void {
  add(program, 'sign-in', 'print a one-time link to the console')
    .option('--user <email>', 'as this person, instead of as an admin')
    .option(...CONFIG)
    .action(async (options) => (await consoleCommands()).signIn(options));

  const key = program.command('keys').description('API keys');
  add(key, 'create', 'print a new key')
    .option('--user <email>', 'a personal key, for this person')
    .option('--app <name>', 'an application key')
    .option('--types <types>', 'the agent types that the application may create and run, separated by commas')
    .action(async (options) => (await keys()).createKey(options));
  add(key, 'list', 'list them').action(async (options) => (await keys()).listKeys(options));
  add(key, 'revoke <id>', 'revoke one').action(async (id, options) => (await keys()).revokeKey(id, options));

  const secret = program.command('secrets').description("each owner's sealed secrets");
  add(secret, 'set <name>', 'store one, read from standard input')
    .requiredOption(...OWNER)
    .action(async (name, options) => (await secrets()).setSecret(name, options));
  add(secret, 'list', 'list their names')
    .requiredOption(...OWNER)
    .action(async (options) => (await secrets()).listSecrets(options));
  add(secret, 'delete <name>', 'delete one')
    .requiredOption(...OWNER)
    .action(async (name, options) => (await secrets()).deleteSecret(name, options));
}
