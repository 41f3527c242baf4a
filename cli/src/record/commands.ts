import type { Command } from 'commander';

const backup = () => import('./backup.ts');

/** `add` makes a command that works on a data folder. */
export function addRecordCommands(
  program: Command,
  add: (parent: Command, usage: string, description: string) => Command,
  config: readonly [string, string],
): void {
  add(program, 'audit', 'list what happened, oldest first: who asked, and whose credentials were used')
    .option('--agent <id>', "only this agent's")
    .option('--person <email>', 'only what this person did or asked for')
    .option('--session <id>', "only this session's")
    .option('--run <id>', "only this run's")
    .option('--type <type>', 'only this type, or those that start with it')
    .option('--since <time>', 'from this time, or this long ago: 2027-01-02T09:00:00Z, 15m, 7d')
    .option('--until <time>', 'up to this time, or this long ago')
    .option('--limit <number>', 'only the latest so many')
    .option('--json', 'as JSON lines')
    .option('-f, --follow', 'go on as new events come')
    .action(async (options) => (await import('./audit.ts')).audit(options));
  add(program, 'replay', 'rebuild every table from the log. It runs no agent and posts nothing')
    .option('--verify', 'change nothing, and report how the live tables differ')
    .action(async (options) => (await import('./replay.ts')).replay(options));
  add(program, 'export [file]', 'write the whole record to one archive, while it runs').action(async (file, options) =>
    (await backup()).exportRecord(file, options),
  );
  add(program, 'import <file>', 'restore an archive into a new data folder, or into empty servers')
    .option(...config)
    .action(async (file, options) => (await backup()).importRecord(file, options));
  add(program, 'erase', 'remove text and files from every view, for good, and keep the audit trail')
    .option('--person <email>', 'what this person said, and the answers to it')
    .option('--session <id>', 'all that was said in this session')
    .option('--agent <id>', 'all that was said to this agent, and by it')
    .action(async (options) => (await import('./erase.ts')).eraseText(options));
  add(program, 'compact', 'write the log again without erased text. Onedoor must be stopped').action(async (options) =>
    (await import('./compact.ts')).compactLog(options),
  );
  add(program, 'resume', 'let a restored system take up its work').action(async (options) =>
    (await backup()).resume(options),
  );
}
