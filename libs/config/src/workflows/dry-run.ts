import {
  applyFilter,
  type Filtered,
  isTriggerOn,
  type MessageTrigger,
  messageOf,
  outputOfMessage,
  type Settings,
  type SettingsRow,
  type Values,
  type Workflow,
  type WorkflowStep,
} from '@onedoor/contracts';
import { z } from 'zod';
import { Room } from '../listening.ts';
import { type Evaluated, evaluate } from './evaluate.ts';

export const Sample = z.strictObject({
  text: z.string().default(''),
  platform: z.string().optional(),
  room: Room.optional().describe("An id or #name. The trigger's own, unless stated."),
  sender: z.string().default('someone@example.com').describe("An email address, or the platform's id."),
  bot: z.string().optional().describe('The name of the bot that posts it.'),
  mention: z.boolean().default(false),
  body: z.unknown().optional().describe('For a webhook.'),
  responses: z.record(z.string(), z.string()).default({}).describe('By step: what its agent is taken to answer.'),
});
export type Sample = z.infer<typeof Sample>;

export interface DryRun {
  status: 'not-triggered' | 'completed' | 'filtered' | 'failed';
  reason?: string;
  trigger?: Values;
  path: { stepId: string; kind: WorkflowStep['kind']; input?: Values; output?: Values }[];
}

export interface Surroundings {
  workflowId: string;
  settings: (Settings & Pick<SettingsRow, 'workflowsByHand'>) | undefined;
  /** Every name and id of the sample's room. */
  rooms: string[];
}

export function roomOfSample({ trigger }: Workflow, { room }: Sample): string | undefined {
  return room ?? (trigger.kind === 'message' ? trigger.filter.room : undefined);
}

/** Runs no agent, asks nobody and posts nothing. Every approval is taken as given. */
export function dryRun(workflow: Workflow, sample: Sample, surroundings: Surroundings, nowMs: number): DryRun {
  const run: DryRun = { status: 'completed', path: [], ...trigger(workflow, sample, surroundings, nowMs) };
  let step = run.reason ? undefined : workflow.steps[0];
  while (step) {
    const visit = { stepId: step.id, kind: step.kind };
    try {
      const evaluated = evaluate(step, run);
      run.path.push({ ...visit, ...pretend(evaluated, sample) });
      if (evaluated.kind === 'decided' && evaluated.filtered) return { ...run, status: 'filtered' };
      const { next } = evaluated.kind === 'decided' ? evaluated : step;
      step = workflow.steps.find(({ id }) => id === next);
    } catch (error) {
      return { ...run, path: [...run.path, visit], status: 'failed', reason: messageOf(error) };
    }
  }
  return run;
}

function trigger(
  { trigger }: Workflow,
  sample: Sample,
  { workflowId, settings, rooms }: Surroundings,
  nowMs: number,
): Partial<DryRun> {
  if (trigger.kind === 'webhook') return { trigger: { id: 'sample', body: sample.body } };
  if (trigger.kind === 'schedule') return { trigger: { scheduled_at: new Date(nowMs).toISOString(), missed: 0 } };
  const { text, platform = trigger.filter.platform ?? settings?.platforms[0] ?? 'chat', sender, bot, mention } = sample;
  const message: Filtered = {
    place: { platform, room: rooms[0] ?? 'sample' },
    sender: bot ?? sender,
    bot: bot === undefined ? undefined : { names: [bot] },
    direct: false,
    addressee: mention ? 'us' : 'unstated',
    content: { text },
  };
  const passes = ({ filter }: Pick<MessageTrigger, 'filter'>): boolean =>
    applyFilter(filter, message, { rooms, identity: { email: sender } }) === 'passes';
  if (!passes(trigger)) return { status: 'not-triggered', reason: 'It does not match the trigger.' };
  const rival = settings?.messageTriggers?.find(
    (other) => other.workflowId === workflowId || (isTriggerOn(other, settings.workflowsByHand) && passes(other)),
  );
  if (rival && rival.workflowId !== workflowId)
    return { status: 'not-triggered', reason: `The workflow ${rival.workflowId} comes first, and takes it.` };
  return { trigger: outputOfMessage({ ...message, messageId: 'sample' }, { email: sender }, false) };
}

function pretend(evaluated: Evaluated, { responses }: Sample): { input?: Values; output: Values } {
  if (evaluated.kind === 'decided') return { output: evaluated.output };
  const { input } = evaluated;
  if (evaluated.kind === 'post') return { input, output: { posted: true } };
  if (evaluated.kind === 'approval')
    return { input, output: { status: 'granted', text: evaluated.input.text, edited: false } };
  const { id, agentId } = evaluated.step;
  const response = Object.hasOwn(responses, id) ? responses[id] : `(the answer of ${agentId})`;
  return { input, output: { status: 'completed', response, artifacts: [], tool_calls: [] } };
}
