import { messageOf, type WorkflowStep, type WorkflowTrigger } from '@onedoor/contracts';
import { closest } from 'fastest-levenshtein';
import { referencesOf, templateOfCondition } from './templates.ts';

/** A plain value, anything at all, a list, or named fields. */
type Shape = 'value' | 'any' | [Shape] | { [field: string]: Shape };
export type Known = Record<string, Shape>;

const values = (...fields: string[]): Known => Object.fromEntries(fields.map((field) => [field, 'value']));

export const OUTPUTS: Record<WorkflowTrigger['kind'] | WorkflowStep['kind'], Shape> = {
  message: {
    ...values('platform', 'channel', 'thread', 'message_id', 'text', 'sender', 'sender_name', 'mentioned', 'follow_up'),
    files: ['value'],
  },
  schedule: values('scheduled_at', 'missed'),
  webhook: { id: 'value', body: 'any' },
  filter: values('passed'),
  route: values('branch'),
  agent: {
    ...values('run_id', 'status', 'response', 'error', 'session_id'),
    artifacts: [values('name', 'kind', 'url')],
    tool_calls: [{ ...values('name', 'status', 'result'), arguments: 'any' }],
  },
  approval: values('status', 'text', 'edited', 'decided_by'),
  post: values('posted'),
};

/** Why a template cannot be used where these steps have run, worded to follow its key. */
export function templateFault(template: string, known: Known): string | undefined {
  try {
    return referencesOf(template)
      .map((path) => referenceFault(path, known))
      .find(Boolean);
  } catch (error) {
    return `is not valid Liquid (${messageOf(error)})`;
  }
}

export function conditionFault(condition: string, known: Known): string | undefined {
  if (/\{\{|\{%|%\}/.test(condition))
    return `must be a condition with no braces, such as '["trigger"].output.text contains "refund"'`;
  // Liquid reads as far as it understands, and says nothing of the rest.
  const bare = condition.replace(/"[^"]*"|'[^']*'/g, '""');
  if (/[|&()]|(?<![=!<>])=(?!=)|===|!(?!=)/.test(bare))
    return 'has an operator that Liquid lacks. Use ==, !=, <, >, <=, >=, contains, and, or, not';
  if (!isWellFormed(bare))
    return 'is not a condition. Compare two values, and join such comparisons with "and" or "or"';
  return templateFault(templateOfCondition(condition), known);
}

/** Values and operators must take turns. */
function isWellFormed(bare: string): boolean {
  const spaced = bare.replace(/\[[^\]]*\]/g, '[]').replace(/[=!<>]=?/g, ' == ');
  const words = spaced.split(/\s+/).filter((word) => word !== '' && word !== 'not');
  return (
    words.length % 2 === 1 && words.every((word, index) => /^(==|contains|and|or)$/.test(word) === (index % 2 === 1))
  );
}

function referenceFault([stepId, ...fields]: unknown[], known: Known): string | undefined {
  if (typeof stepId !== 'string' || !Object.hasOwn(known, stepId))
    return `refers to "${stepId}", which is not a step that comes before it. It can use ${Object.keys(known).join(', ')}`;
  let shape: Shape = { output: known[stepId] ?? 'any' };
  let path = stepId;
  for (const field of fields) {
    // A field that another value names is known only when it runs.
    if (shape === 'any' || Array.isArray(field)) return undefined;
    const inner: Known =
      shape === 'value'
        ? values('size')
        : Array.isArray(shape)
          ? { ...values('size'), first: shape[0], last: shape[0] }
          : shape;
    const name: string = Array.isArray(shape) && typeof field === 'number' ? 'first' : String(field);
    if (!Object.hasOwn(inner, name))
      return `refers to "${field}", which ${path} does not have. Did you mean "${closest(name, Object.keys(inner))}"?`;
    shape = inner[name] ?? 'any';
    path += `.${field}`;
  }
  return undefined;
}
