import { AsyncLocalStorage } from 'node:async_hooks';
import { type Agent, StepError, type Turn } from '@onedoor/agent';
import { digestOfValue, MAX_ANSWER_BYTES, OnedoorError } from '@onedoor/contracts';
import type { Execution } from '../worker/execution.ts';
import { loadUserCode } from '../worker/user-code.ts';
import { recentMessages } from './history.ts';

const MAX_STEP_NAME_LENGTH = 200;

const enclosingStep = new AsyncLocalStorage<{ name: string; uses: unknown }>();

export async function moduleDriver(execution: Execution): Promise<string> {
  const { baseDir, module = '' } = execution.job.definition.driver;
  const exports = await loadUserCode(baseDir, module);
  const agent = typeof exports === 'function' ? exports : exports.default;
  if (typeof agent !== 'function') {
    throw new OnedoorError('agent.no_function', `${module} must have a default export that is a function of the turn.`);
  }

  const answer: unknown = await (agent as Agent)(turnOf(execution));
  if (typeof answer === 'string') return answer;
  if (answer === undefined || answer === null) return '';
  if (typeof answer !== 'object' || !(Symbol.asyncIterator in answer || 'next' in answer)) {
    throw new OnedoorError(
      'agent.no_text',
      `${module} returned a value of type ${typeof answer}. It must return Markdown, or yield it.`,
    );
  }
  const show = execution.openPreview();
  let text = '';
  for await (const piece of answer as AsyncIterable<unknown>) {
    execution.context.signal.throwIfAborted();
    if (typeof piece !== 'string')
      throw new OnedoorError('agent.no_text', `${module} yielded a value of type ${typeof piece}. It must yield text.`);
    text += piece;
    // The host refuses it. Stopping here keeps an endless generator from filling the memory.
    if (text.length > MAX_ANSWER_BYTES) break;
    show(piece);
  }
  return text;
}

function turnOf({ job, context, steps, planning, plan, stepId }: Execution): Turn {
  const uses = new Map<string, number>();
  // A name may be used again, in a loop say, so steps are told apart by their order within that name.
  const nextId = (kind: string, name: string): string => {
    if (typeof name !== 'string' || name === '' || name.length > MAX_STEP_NAME_LENGTH) {
      throw new TypeError(`A step's name must be text of 1 to ${MAX_STEP_NAME_LENGTH} characters.`);
    }
    // A finished step is not run again, so the ones inside it would be missed, and the later ones misnumbered.
    const outer = enclosingStep.getStore();
    if (outer?.uses === uses) {
      throw new TypeError(
        `step, approve and ask cannot be called inside the step "${outer.name}". Call them before it.`,
      );
    }
    const id = `${kind}/${name}`;
    uses.set(id, (uses.get(id) ?? 0) + 1);
    return stepId(`${id}/${uses.get(id)}`);
  };

  return {
    ...context,
    text: job.text,
    history: recentMessages(job.history),
    attachments: job.attachments,
    mode: planning ? 'plan' : 'auto',
    plan,
    async step(name, work, { readOnly = false, idempotent = readOnly } = {}) {
      const request = {
        stepId: nextId('step', name),
        kind: 'step',
        name,
        readOnly,
        idempotent,
        sensitive: false,
      } as const;
      const outcome = await steps.run({ request, work: () => enclosingStep.run({ name, uses }, work) });
      if (outcome.status !== 'done') throw new StepError(outcome.status, `Step "${name}": ${outcome.reason}`);
      return outcome.value;
    },
    async approve(name, input) {
      // Other details are another request, so that an approval never covers what nobody saw.
      const id = nextId(`approve/${digestOfValue(input).slice(0, 16)}`, name);
      const request = {
        stepId: id,
        kind: 'tool',
        name,
        input,
        readOnly: false,
        idempotent: true,
        sensitive: true,
      } as const;
      return (await steps.run({ request, work: () => true })).status === 'done';
    },
    async ask(question) {
      const outcome = await steps.askPerson(nextId('ask', 'question'), 'question', String(question));
      return outcome.status === 'done' ? outcome.value : undefined;
    },
  };
}
