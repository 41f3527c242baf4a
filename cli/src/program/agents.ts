import type { Command } from 'commander';
import { add, OWNER } from './options.ts';

const agents = () => import('../commands/agents.ts');
const rooms = () => import('../commands/rooms.ts');

export function addAgentCommands(program: Command): void {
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
