import type { Command } from 'commander';
import { add, repeated } from './options.ts';

const approvals = () => import('../commands/approvals.ts');
const consoleCommands = () => import('../commands/console.ts');
const runs = () => import('../commands/runs.ts');

const AGENT = ['--agent <id>', 'the agent, if not the default one'] as const;

export function addRunCommands(program: Command): void {
  add(program, 'ask <text>', "run one turn, streamed, as the agent's owner")
    .option(...AGENT)
    .option('--conversation <key>', 'continue the session that has this key')
    .option('--plan', 'get a plan to approve first')
    .option('--attach <file>', 'attach a file; may be repeated', repeated)
    .action(async (text, options) => (await import('../commands/ask.ts')).ask(text, options));
  add(program, 'reset <key>', 'start a new session for a key of "ask --conversation"')
    .option(...AGENT)
    .action(async (key, options) => (await runs()).reset(key, options));

  add(program, 'why <link>', 'show what became of a chat message, given its link, or of a run').action(
    async (link, options) => (await consoleCommands()).why(link, options),
  );

  const run = program.command('runs').description('turns, from every source');
  add(run, 'list', 'list the latest').action(async (options) => (await runs()).listRuns(options));
  add(run, 'show <id>', 'show one, with its steps').action(async (id, options) => (await runs()).showRun(id, options));
  add(run, 'retry <id>', 'ask a failed or cancelled one again').action(async (id, options) =>
    (await consoleCommands()).retryRun(id, options),
  );
  add(run, 'cancel <id>', 'cancel one').action(async (id, options) => (await runs()).cancelRun(id, options));

  const approval = program.command('approvals').description('tool calls, plans and questions that wait for a person');
  const decide = (granted: boolean) => async (id: string, words: string | undefined, options: object) =>
    (await approvals()).decideApproval(id, granted, words, options);
  add(approval, 'list', 'list them, with their exact arguments').action(async (options) =>
    (await approvals()).listApprovals(options),
  );
  add(approval, 'approve <id>', 'approve one').action((id, options) => decide(true)(id, undefined, options));
  add(approval, 'deny <id> [reason]', 'deny one').action(decide(false));
  add(approval, 'answer <id> <text>', "answer a question, or approve a workflow's reply in these words").action(
    decide(true),
  );
}
