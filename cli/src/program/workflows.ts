import type { Command } from 'commander';
import { add, repeated } from './options.ts';

const workflows = () => import('../commands/workflows.ts');

export function addWorkflowCommands(program: Command): void {
  const workflow = program.command('workflows').description('a trigger, then steps, as the config defines them');
  add(workflow, 'list', 'list them').action(async (options) => (await workflows()).list(options));
  add(workflow, 'show <id>', "show one's graph").action(async (id, options) => (await workflows()).show(id, options));
  for (const [name, description, enabled] of [
    ['enable', 'start its trigger; this stands over the config', true],
    ['disable', 'stop its trigger; this stands over the config', false],
    ['revert', 'let the config say again whether it is enabled', undefined],
  ] as const) {
    add(workflow, `${name} <id>`, description).action(async (id, options) =>
      (await workflows()).setSwitch(id, enabled, options),
    );
  }
  add(workflow, 'run <id>', 'run a scheduled one now').action(async (id, options) =>
    (await workflows()).run(id, options),
  );
  add(workflow, 'dry-run <id> [text]', 'show what a sample message would do, and do none of it')
    .option('--room <room>', "an id or #name (default: the trigger's)")
    .option('--sender <email>', 'who writes it')
    .option('--bot <name>', 'the bot that posts it')
    .option('--mention', 'it mentions the bot')
    .option('--body <json>', 'for a webhook')
    .option('--response <step=text>', "what a step's agent is taken to answer; may be repeated", repeated)
    .action(async (id, text, options) => (await workflows()).rehearse(id, text, options));

  const execution = program.command('executions').description('what workflows have done');
  add(execution, 'list', 'list the latest')
    .option('--workflow <id>', "only this workflow's")
    .option('--cursor <id>', 'only those before this execution')
    .action(async (options) => (await workflows()).listLatest(options));
  add(execution, 'show <id>', 'show one, with its path and values').action(async (id, options) =>
    (await workflows()).showExecution(id, options),
  );
}
