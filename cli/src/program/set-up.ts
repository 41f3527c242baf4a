import type { Command } from 'commander';
import { add, CONFIG } from './options.ts';

const slack = () => import('../commands/slack.ts');

export function addSetUpCommands(program: Command): void {
  program
    .command('init')
    .description('ask a few questions, and write onedoor.yaml and .env')
    .option(...CONFIG)
    .option('--owner <email>', "the agent's owner. With this, nothing is asked")
    .option('--agent <handle>', "the agent's handle (default: atlas)")
    .option('--provider <name>', 'anthropic, openai, google, openai-compatible, or none for an echo (default: none)')
    .option('--model <id>', "the model's id")
    .option('--base-url <url>', "the address of the model's server")
    .option('--platform <name>', 'where it answers: slack, gchat or none (default: slack)')
    .option('--url <url>', 'the public address. Without one, Slack uses Socket Mode, and Google Chat uses Pub/Sub')
    .action(async (options) => (await import('../commands/init.ts')).init(options));
  add(program, 'doctor', 'check the servers, tokens, scopes and models, and name the fix for each fault')
    .option(...CONFIG)
    .action(async (options) => (await import('../commands/doctor.ts')).doctor(options));

  const app = program.command('slack').description('the Slack app, and the workspaces that it is in');
  app
    .command('manifest')
    .description('print the manifest that the config needs, and the link that creates the app from it')
    .option(...CONFIG)
    .action(async (options) => (await slack()).printManifest(options));
  add(app, 'install <workspace>', 'approve a workspace, by its id, and print the link that installs the app there')
    .option(...CONFIG)
    .action(async (workspace, options) => (await slack()).printInstallLink(workspace, options));
  add(app, 'workspaces', 'list those that installed it through OAuth').action(async (options) =>
    (await slack()).listWorkspaces(options),
  );
  add(app, 'uninstall <workspace>', 'remove it from one, and delete its token')
    .option(...CONFIG)
    .action(async (workspace, options) => (await slack()).uninstall(workspace, options));
}
