import {
  beforeSilence,
  type ExecutionRow,
  MAX_ANSWER_BYTES,
  type Target,
  type Values,
  type WorkflowStep,
} from '@onedoor/contracts';
import { Room } from '../listening.ts';
import { escapeMarkdown, holds, render } from './templates.ts';

const ROOM = /^#?[\w/-]{1,100}$/;

export type Progress = Pick<ExecutionRow, 'trigger'> & {
  path: Pick<ExecutionRow['path'][number], 'stepId' | 'kind' | 'output'>[];
};

type Of<Kind> = Extract<WorkflowStep, { kind: Kind }>;

/** What a step comes to, given what went before. An execution and a dry run both go by it. */
export type Evaluated =
  | { kind: 'decided'; output: Values; next?: string; filtered?: boolean }
  | { kind: 'agent'; step: Of<'agent'>; input: { message: string; conversation_key?: string } }
  | { kind: 'approval'; step: Of<'approval'>; input: { text: string } }
  | { kind: 'post'; input: { text: string; to: (Target | 'origin')[] } };

/** Throws, with the cause, when the values make the step impossible. */
export function evaluate(step: WorkflowStep, progress: Progress): Evaluated {
  const scope: Values = { trigger: { output: progress.trigger } };
  for (const { stepId, output } of progress.path) scope[stepId] = { output };

  if (step.kind === 'filter') {
    const passed = holds(step.condition, scope);
    return { kind: 'decided', output: { passed }, next: step.next, filtered: !passed };
  }
  if (step.kind === 'route') {
    const index = step.branches.findIndex(({ condition }) => condition === undefined || holds(condition, scope));
    return {
      kind: 'decided',
      output: { branch: index < 0 ? null : index + 1 },
      next: (step.branches[index] ?? step).next,
    };
  }
  if (step.kind === 'agent') {
    const message = withinLimit(render(step.message, scope));
    if (message === '') throw new Error('Its message came out empty.');
    const key = step.conversationKey && render(step.conversationKey, scope).trim();
    return { kind: 'agent', step, input: { message, conversation_key: key || undefined } };
  }

  const text = withinLimit(render(step.text, scope, escaperFor(progress)));
  const silent = text === '' || beforeSilence(text) !== undefined;
  if (step.kind === 'approval')
    return silent ? { kind: 'decided', output: {}, filtered: true } : { kind: 'approval', step, input: { text } };
  if (silent) return { kind: 'decided', output: { posted: false }, next: step.next };
  return { kind: 'post', input: { text, to: step.to.map((target) => targetOf(target, scope)) } };
}

/** An agent's answer and an approved draft are Markdown already. Any other value must not become markup. */
function escaperFor({ path }: Progress): (text: string) => string {
  const markdown = path.map(({ kind, output }) => (kind === 'agent' ? output?.response : output?.text));
  return (text) => (markdown.includes(text) ? text : escapeMarkdown(text));
}

function targetOf(target: Target | 'origin', scope: Values): Target | 'origin' {
  if (typeof target === 'string' || !/\{[{%]/.test(target.room)) return target;
  const room = render(target.room, scope).trim();
  if (!ROOM.test(room)) throw new Error("A destination did not come out as a room's id or #name.");
  return { ...target, room: Room.parse(room) };
}

function withinLimit(text: string): string {
  if (Buffer.byteLength(text) > MAX_ANSWER_BYTES) throw new Error('Its text came out over the limit of 1 MB.');
  return text.trim();
}
