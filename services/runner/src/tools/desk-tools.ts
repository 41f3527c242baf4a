import { z } from 'zod';
import type { Execution } from '../worker/execution.ts';
import { type BuiltIn, builtIn } from './define-built-in.ts';

// None takes an agent's id: the host answers for the agent whose desk this is, and for no other.

const offered = ({ job }: Execution): boolean => job.run.desk === true;
const reads = { input: {}, readOnly: true, offered };
const acts = { input: {}, readOnly: false, offered };
const MAX_MEMORIES_LISTED = 100;

export const DESK_TOOLS: BuiltIn[] = [
  builtIn(
    { name: 'agent_health', description: 'Whether the agent is on, its work in hand, and its rooms.', ...reads },
    (_input, { host }) => host.deskReport('health'),
  ),
  builtIn(
    {
      name: 'agent_runs',
      description: "The agent's latest runs, or its latest failures with their errors.",
      ...reads,
      input: { failedOnly: z.boolean().default(false) },
    },
    ({ failedOnly }, { host }) => host.deskReport(failedOnly ? 'failures' : 'runs'),
  ),
  builtIn(
    { name: 'agent_memory', description: 'What the agent remembers from shared rooms, newest first.', ...reads },
    async (_input, { host }) =>
      (await host.findNotes({ kind: 'memory', limit: MAX_MEMORIES_LISTED })).map(({ name, text }) => ({
        id: name,
        fact: text,
      })),
  ),
  builtIn(
    { name: 'agent_usage', description: "The agent's tokens and cost today, and its limits.", ...reads },
    (_input, { host }) => host.deskReport('usage'),
  ),
  builtIn(
    {
      name: 'pause_agent',
      description: 'Switch the agent off, and cancel its unfinished runs. You keep answering.',
      ...acts,
    },
    (_input, { host }) => host.switchAgent(false).then(() => 'Paused.'),
  ),
  builtIn({ name: 'resume_agent', description: 'Switch the agent on again.', ...acts }, (_input, { host }) =>
    host.switchAgent(true).then(() => 'Resumed.'),
  ),
];
