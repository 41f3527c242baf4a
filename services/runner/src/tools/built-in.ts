import { digestOf } from '@onedoor/contracts';
import { z } from 'zod';
import { type BuiltIn, builtIn, type Scope } from './define-built-in.ts';
import { DESK_TOOLS } from './desk-tools.ts';
import { ROOM_TOOLS } from './room-tools.ts';
import type { RunnableTool } from './runnable-tool.ts';
import { SCHEDULE_TOOLS } from './schedule-tools.ts';
import { readSkill } from './skills.ts';

export const ASK_PERSON = 'ask_person';
export const MAX_PLAYBOOKS = 100;
const MAX_MEMORIES_FOUND = 20;

const attended = ({ job }: Scope): boolean => !job.run.headless;
const FileName = z.string().trim().min(1).max(100);
const Name = FileName.toLowerCase();

const BUILT_INS: BuiltIn[] = [
  ...DESK_TOOLS,
  ...SCHEDULE_TOOLS,
  ...ROOM_TOOLS,
  builtIn(
    {
      name: 'remember',
      description: 'Keep one fact for later conversations.',
      input: { fact: z.string().min(1) },
      readOnly: false,
    },
    async ({ fact }, { host }) => {
      const id = digestOf(fact).slice(0, 12);
      await host.saveNote({ kind: 'memory', name: id, text: fact, shared: false });
      return `Remembered as ${id}.`;
    },
  ),
  builtIn(
    {
      name: 'search_memory',
      description: 'Find facts that you remembered, by words in them.',
      input: { query: z.string().max(1000) },
      readOnly: true,
    },
    async ({ query }, { host }) => {
      const found = await host.findNotes({ kind: 'memory', words: query, limit: MAX_MEMORIES_FOUND });
      return found.map(({ name, text }) => ({ id: name, fact: text }));
    },
  ),
  builtIn(
    { name: 'forget', description: 'Forget a remembered fact, by its id.', input: { id: Name }, readOnly: false },
    ({ id }, { host }) => host.forgetNote({ kind: 'memory', name: id }).then(() => 'Forgotten.'),
  ),
  builtIn(
    {
      name: 'read_skill',
      description: "Read a skill's instructions, or another file in its folder.",
      input: { name: z.string(), file: z.string().optional() },
      readOnly: true,
      offered: ({ skills }) => skills.length > 0,
    },
    ({ name, file }, { skills }) => readSkill(skills, name, file),
  ),
  builtIn(
    { name: 'list_playbooks', description: 'List your playbooks.', input: {}, readOnly: true },
    async (_input, { host }) =>
      (await host.findNotes({ kind: 'playbook', limit: MAX_PLAYBOOKS })).map(({ name, text }) => ({
        name,
        begins: text.slice(0, 200),
      })),
  ),
  builtIn(
    {
      name: 'run_playbook',
      description: "Get a playbook's steps. Carry them out, unless you were asked only to show or change them.",
      input: { name: Name },
      readOnly: true,
    },
    async ({ name }, { host }) => {
      const [playbook] = await host.findNotes({ kind: 'playbook', name, limit: 1 });
      if (!playbook) throw new Error('There is no playbook of that name.');
      return playbook.text;
    },
  ),
  builtIn(
    {
      name: 'save_playbook',
      description: 'Write a named routine, or replace the one of that name, when a person asks you to.',
      input: {
        name: Name,
        steps: z.string().min(1),
        shared: z
          .boolean()
          .default(false)
          .describe('In a private conversation: true only if the person wants everyone to have it.'),
      },
      readOnly: false,
      offered: attended,
    },
    async ({ name, steps, shared }, { host, job }) => {
      await host.saveNote({ kind: 'playbook', name, text: steps, shared });
      return job.run.private && !shared ? 'Saved, for this person alone.' : 'Saved, for everyone.';
    },
  ),
  builtIn(
    {
      name: 'delete_playbook',
      description: 'Delete a playbook.',
      input: { name: Name },
      readOnly: false,
      offered: attended,
    },
    ({ name }, { host }) => host.forgetNote({ kind: 'playbook', name }).then(() => 'Deleted.'),
  ),
  builtIn(
    {
      name: 'create_artifact',
      description: 'Give the person a text file, such as a report or a CSV. It is linked from your answer.',
      input: { name: FileName.describe('With its extension.'), content: z.string() },
      readOnly: true,
    },
    ({ name, content }, { context }) => context.artifact({ name, data: content }),
  ),
  builtIn(
    {
      name: 'delegate',
      description: 'Hand a task to another agent, and get its answer. It sees only the task.',
      input: { agent: z.string().min(1).max(64), task: z.string().min(1) },
      readOnly: false,
      offered: ({ job }) => job.definition.delegates.length > 0,
    },
    ({ agent, task }, { host }, stepId) => host.delegate({ stepId, agentId: agent, task }),
  ),
  // The loop turns a call of this one into a question step, so there is nothing to execute.
  builtIn(
    {
      name: ASK_PERSON,
      description: 'Ask the person something that you cannot go on without, and wait for the answer.',
      input: { question: z.string().min(1) },
      readOnly: true,
      offered: attended,
    },
    () => undefined,
  ),
];

export const BUILT_IN_NAMES = BUILT_INS.map(({ name }) => name);

export function builtInTools(scope: Scope): RunnableTool[] {
  return BUILT_INS.filter((tool) => tool.offered(scope)).map((tool) => tool.bind(scope));
}
