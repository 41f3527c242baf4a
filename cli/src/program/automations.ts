import type { Command } from 'commander';
import { add, repeated } from './options.ts';

const automations = () => import('../commands/automations.ts');

export function addAutomationCommands(program: Command): void {
  const automation = program.command('automations').description('tasks that agents do on a schedule');
  add(automation, 'list', 'list them, with their next fires')
    .option('--agent <id>', "only this agent's")
    .action(async (options) => (await automations()).list(options));
  add(automation, 'show <id>', 'show one, with its next and past fires').action(async (id, options) =>
    (await automations()).show(id, options),
  );
  add(automation, 'create <id>', 'create one, disabled, or change it')
    .requiredOption('--agent <id>', 'the agent that does it')
    .option('--cron <line>', 'such as "0 9 * * 1-5"')
    .option('--every <duration>', 'such as 15m')
    .option('--at <time>', 'once, such as 2030-03-01T09:00')
    .option('--timezone <zone>', 'for --cron and --at (default: UTC)')
    .option('--task <text>', 'what to do')
    .option('--playbook <name>', 'a playbook to carry out')
    .requiredOption(
      '--to <destination>',
      '"slack:#room", slack:EMAIL, email:ADDRESS, owner or room; may be repeated',
      repeated,
    )
    .option('--timeout <duration>', "in place of the agent's")
    .option('--max-retries <number>', "in place of the agent's")
    .action(async (id, options) => (await automations()).put(id, options));
  const switches = [
    ['enable', 'switch one on; this stands over the config', true],
    ['disable', 'switch one off; this stands over the config', false],
    ['revert', 'undo its edits and its switch, and follow the config again', undefined],
  ] as const;
  for (const [name, description, enabled] of switches) {
    add(automation, `${name} <id>`, description).action(async (id, options) =>
      (await automations()).setSwitch(id, enabled, options),
    );
  }
  add(automation, 'run <id>', 'run one now').action(async (id, options) => (await automations()).run(id, options));
  add(automation, 'delete <id>', 'delete one that is not in the config').action(async (id, options) =>
    (await automations()).remove(id, options),
  );

  const watch = program.command('watches').description('conditions that agents check in the background');
  add(watch, 'list', 'list the active ones').action(async (options) => (await automations()).watches(options));
  add(watch, 'cancel <id>', 'cancel one').action(async (id, options) => (await automations()).cancelWatch(id, options));
}
