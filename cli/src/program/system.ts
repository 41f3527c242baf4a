import { Argument, type Command, InvalidArgumentError } from 'commander';
import { DEFAULT_HOST, DEFAULT_PORT, SERVICE_NAMES } from '../system/service-names.ts';
import { add, CONFIG } from './options.ts';

const deadLetters = () => import('../commands/dead-letters.ts');

const METRICS_PORT = ['--metrics-port <number>', 'serve Prometheus metrics on this port', parsePort] as const;
const METRICS_HOST = ['--metrics-host <address>', 'the address for metrics', DEFAULT_HOST] as const;
const HOST = ['--host <address>', 'the address to listen on', DEFAULT_HOST] as const;

function parsePort(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('It must be a number from 0 to 65535.');
}

export function addSystemCommands(program: Command): void {
  add(program, 'up', 'run every service on this machine')
    .option(...CONFIG)
    .option('--port <number>', 'the port to listen on', parsePort, DEFAULT_PORT)
    .option(...HOST)
    .option(...METRICS_PORT)
    .option(...METRICS_HOST)
    .action(async (options) => (await import('../commands/up.ts')).up(options));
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
    .action(async (service, options) => (await import('../commands/serve.ts')).serve(service, options));
  add(program, 'apply', "send the config's definitions to a running system")
    .option(...CONFIG)
    .option('--dry-run', 'show what would change')
    .action(async (options) => (await import('../commands/apply.ts')).apply(options));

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
