import { type CommandOf, digestOfValue, type NoteRow, type Outcome, type RunRow, refuse } from '@onedoor/contracts';
import type { Table } from '@onedoor/log';
import type { Decision, SliceEvolvers } from '../decision.ts';
import { runOfAttempt, STALE } from '../runs/tables.ts';

// An agent's memories and playbooks.

const MAX_NOTE_LENGTH = 16_000;
const NOBODY_TO_ASK = refuse('forbidden', 'Only a person can have a playbook changed, and this run is headless.');

export const notes: Table<NoteRow> = {
  name: 'notes',
  columns: (note) => ({
    agent_id: note.agentId,
    kind: note.kind,
    private_to: note.privateTo ?? null,
    saved_at_ms: note.savedAtMs,
  }),
};

export const noteEvolvers = {
  'note.saved': ({ note, content, atMs }, rows) =>
    content ? rows.put(notes, note.noteId, { ...note, savedAtMs: atMs, ...content }) : rows.delete(notes, note.noteId),
  'note.forgotten': ({ noteId }, rows) => rows.delete(notes, noteId),
} satisfies SliceEvolvers;

function idOfNote(
  run: Pick<RunRow, 'agentId'>,
  { kind, name }: { kind: string; name: string },
  privateTo: string | undefined,
): string {
  return digestOfValue([run.agentId, kind, privateTo, name.trim().toLowerCase()]).slice(0, 32);
}

/** A person's own playbook stands before a shared one of that name. */
export function findPlaybook(decision: Decision, agentId: string, name: string, person?: string): string | undefined {
  const ids = [person, undefined].map((scope) => idOfNote({ agentId }, { kind: 'playbook', name }, scope));
  return ids.map((id) => decision.get(notes, id)).find(Boolean)?.text;
}

export function saveNote(command: CommandOf<'note.save'>, decision: Decision): Outcome {
  const { runId, kind, name, text } = command;
  const run = runOfAttempt(decision, command);
  if (!run) return STALE;
  if (kind === 'playbook' && run.headless) return NOBODY_TO_ASK;
  if (text.length > MAX_NOTE_LENGTH) return refuse('limit_reached', `Keep it under ${MAX_NOTE_LENGTH} characters.`);
  // A person may share a playbook that they wrote in private. A memory never leaves.
  const privateTo = run.private && !(kind === 'playbook' && command.shared) ? run.person : undefined;
  const note = { noteId: idOfNote(run, command, privateTo), agentId: run.agentId, kind, privateTo };
  decision.emit({ type: 'note.saved', note, runId, content: { name, text } });
  // Once a playbook is shared, its writer's own copy would hide it from them.
  const own = idOfNote(run, command, run.person);
  if (run.private && !privateTo && decision.get(notes, own))
    decision.emit({ type: 'note.forgotten', noteId: own, runId });
  return { result: {} };
}

export function forgetNote(command: CommandOf<'note.forget'>, decision: Decision): Outcome {
  const run = runOfAttempt(decision, command);
  if (!run) return STALE;
  if (command.kind === 'playbook' && run.headless) return NOBODY_TO_ASK;
  const scopes = run.private ? [run.person, undefined] : [undefined];
  const found = scopes.map((scope) => idOfNote(run, command, scope)).filter((id) => decision.get(notes, id));
  if (found.length === 0) return refuse('not_found', `There is no ${command.kind} of that name.`);
  // Two memories of one name are the same fact. Two playbooks are not, so only the person's own goes.
  for (const noteId of command.kind === 'memory' ? found : found.slice(0, 1)) {
    decision.emit({ type: 'note.forgotten', noteId, runId: run.runId });
  }
  return { result: {} };
}
