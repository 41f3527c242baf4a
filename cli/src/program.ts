import { Argument, Command, InvalidArgumentError } from 'commander';
import { addAutomationCommands } from './automation-commands.ts';
import { addRecordCommands } from './record/commands.ts';
import { addSetUpCommands } from './setup/commands.ts';
import { DEFAULT_DATA_DIR, DEFAULT_HOST, DEFAULT_PORT, SERVICE_NAMES } from './system/service-names.ts';
import { addWorkflowCommands } from './workflow-commands.ts';

// Each command's code loads when it runs, which keeps --help quick.
const agents = () => import('./commands/agents.ts');
const approvals = () => import('./commands/approvals.ts');
const consoleCommands = () => import('./commands/console.ts');
const deadLetters = () => import('./commands/dead-letters.ts');
const keys = () => import('./commands/keys.ts');
const rooms = () => import('./commands/rooms.ts');
const runs = () => import('./commands/runs.ts');
const secrets = () => import('./commands/secrets.ts');

const CONFIG = ['--config <file>', 'the config file (default: onedoor.yaml)'] as const;
const METRICS_PORT = ['--metrics-port <number>', 'serve Prometheus metrics on this port', parsePort] as const;
const METRICS_HOST = ['--metrics-host <address>', 'the address for metrics', DEFAULT_HOST] as const;
const HOST = ['--host <address>', 'the address to listen on', DEFAULT_HOST] as const;
const OWNER = ['--owner <email>', 'whose it is'] as const;
const AGENT = ['--agent <id>', 'the agent, if not the default one'] as const;

function parsePort(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('It must be a number from 0 to 65535.');
}

/** A command that works on a data folder. */
function add(parent: Command, usage: string, description: string): Command {
  return parent
    .command(usage)
    .description(description)
    .option('--data <dir>', `the data folder (default: ${DEFAULT_DATA_DIR})`);
}

export function createProgram(): Command {
  const program = new Command('onedoor')
    .description('AI co-workers behind one durable door')
    .showHelpAfterError('Add --help to see the usage.');
  addSetUpCommands(program, add, CONFIG);
  addSystemCommands(program);
  addRunCommands(program);
  addAgentCommands(program);
  addAutomationCommands(program, add);
  addWorkflowCommands(program, add);
  addCredentialCommands(program);
  addRecordCommands(program, add, CONFIG);
  return program;
}

function addSystemCommands(program: Command): void {
  add(program, 'up', 'run every service on this machine')
    .option(...CONFIG)
    .option('--port <number>', 'the port to listen on', parsePort, DEFAULT_PORT)
    .option(...HOST)
    .option(...METRICS_PORT)
    .option(...METRICS_HOST)
    .action(async (options) => (await import('./commands/up.ts')).up(options));
  program
    .command('serve')
    .description('run one service, on the servers that NATS_URL and DATABASE_URL name')
    .addArgument(new Argument('<service>').choices(SERVICE_NAMES))
    .option(...CONFIG)
    .option(
      '--port <number>',
      `the port for its routes and health (default for web and ingress: ${DEFAULT_PORT})`,
      parsePort,
    )
    .option(...HOST)
    .option(...METRICS_PORT)
    .option(...METRICS_HOST)
    .action(async (service, options) => (await import('./commands/serve.ts')).serve(service, options));
  add(program, 'apply', "send the config's definitions to a running system")
    .option(...CONFIG)
    .option('--dry-run', 'show what would change')
    .action(async (options) => (await import('./commands/apply.ts')).apply(options));

  const letters = program.command('dead-letters').description('replies that could not be delivered');
  add(letters, 'list', 'list them, with their causes').action(async (options) =>
    (await deadLetters()).listDeadLetters(options),
  );
  add(letters, 'retry <id>', 'send one again').action(async (partId, options) =>
    (await deadLetters()).settleDeadLetter({ type: 'delivery.retry', partId }, options),
  );
  add(letters, 'discard <id>', 'give one up').action(async (partId, options) =>
    (await deadLetters()).settleDeadLetter({ type: 'delivery.discard', partId }, options),
  );
}

function addRunCommands(program: Command): void {
  add(program, 'ask <text>', "run one turn, streamed, as the agent's owner")
    .option(...AGENT)
    .option('--conversation <key>', 'continue the session that has this key')
    .option('--plan', 'get a plan to approve first')
    .option('--attach <file>', 'attach a file; may be repeated', (path, paths: string[] = []) => [...paths, path])
    .action(async (text, options) => (await import('./commands/ask.ts')).ask(text, options));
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

function addAgentCommands(program: Command): void {
  const agent = program.command('agents').description('agents, from the config or born from a type');
  add(agent, 'list', 'list them').action(async (options) => (await agents()).listAgents(options));
  add(agent, 'create <id>', 'create one from a type, or change it')
    .requiredOption('--type <type>', 'a type that the config defines')
    .requiredOption(...OWNER)
    .option('--name <name>', 'the name that it posts under')
    .option('--operators <emails>', 'others who may use and steer it, separated by commas')
    .option('--with <json>', "the application's own data for it")
    .action(async (id, options) => (await agents()).putAgent(id, options));
  add(agent, 'enable <id>', 'switch one on').action(async (id, options) =>
    (await agents()).switchAgent(id, true, options),
  );
  add(agent, 'disable <id>', 'switch one off, and cancel its runs').action(async (id, options) =>
    (await agents()).switchAgent(id, false, options),
  );
  add(agent, 'retire <id>', 'retire one for good, and archive its room').action(async (id, options) =>
    (await agents()).retireAgent(id, options),
  );

  const room = program.command('rooms').description("each agent's own channel");
  add(room, 'list', 'list them, with any problem and its fix').action(async (options) =>
    (await rooms()).listRooms(options),
  );
  add(room, 'create <agent>', 'make one now: on request, after a refusal, or in place of a lost one').action(
    async (id, options) => (await rooms()).requestRoom(id, undefined, options),
  );
  add(room, 'bind <agent> <room>', 'use a room that exists, by its id or name').action(async (id, existing, options) =>
    (await rooms()).requestRoom(id, existing, options),
  );
}

function addCredentialCommands(program: Command): void {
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
