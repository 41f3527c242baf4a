import { z } from 'zod';
import { attended, type BuiltIn, builtIn, type Scope } from './define-built-in.ts';
import { DESK_TOOLS } from './desk-tools.ts';
import { NOTE_TOOLS } from './note-tools.ts';
import { ROOM_TOOLS } from './room-tools.ts';
import type { RunnableTool } from './runnable-tool.ts';
import { SCHEDULE_TOOLS } from './schedule-tools.ts';
import { readSkill } from './skills.ts';

export const ASK_PERSON = 'ask_person';

const BUILT_INS: BuiltIn[] = [
  ...DESK_TOOLS,
  ...SCHEDULE_TOOLS,
  ...ROOM_TOOLS,
  ...NOTE_TOOLS,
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
    {
      name: 'create_artifact',
      description: 'Give the person a text file, such as a report or a CSV. It is linked from your answer.',
      input: { name: z.string().trim().min(1).max(100).describe('With its extension.'), content: z.string() },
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
