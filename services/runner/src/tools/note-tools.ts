import { digestOf } from '@onedoor/contracts';
import { z } from 'zod';
import { attended, type BuiltIn, builtIn } from './define-built-in.ts';

export const MAX_PLAYBOOKS = 100;
const MAX_MEMORIES_FOUND = 20;

const Name = z.string().trim().min(1).max(100).toLowerCase();

/** An agent's memory and playbooks. */
export const NOTE_TOOLS: BuiltIn[] = [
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
];
