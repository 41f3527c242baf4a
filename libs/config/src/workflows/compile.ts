import {
  Handle,
  type MessageTrigger,
  type Workflow,
  type WorkflowStep,
  type WorkflowTrigger,
} from '@onedoor/contracts';
import { z } from 'zod';
import type { Path, Problem } from '../problems.ts';
import { conditionFault, type Known, OUTPUTS, templateFault } from './references.ts';
import { type WrittenStep, WrittenWorkflow } from './schema.ts';

const MAX_STEPS = 100;
const DEFAULT_RETRIES = 3;

export interface Compiled {
  workflow: Workflow;
  /** Kept out of `workflow`, which is recorded in the log. */
  secret?: string;
  /** Where each agent is named. */
  agents: { path: Path; agentId: string }[];
}

function triggerOf({ message, schedule }: WrittenWorkflow['trigger']): WorkflowTrigger {
  if (!message) return schedule ? { kind: 'schedule', schedule } : { kind: 'webhook' };
  const { outsiders, ...filter } = message;
  return { kind: 'message', filter, outsiders };
}

/** Flattens nested steps into a graph, and checks each template against the steps that can come before it. */
function compile(written: WrittenWorkflow, context: z.RefinementCtx): Compiled {
  const { owner, enabled } = written;
  const trigger = triggerOf(written.trigger);
  const steps: WorkflowStep[] = [];
  const agents: Compiled['agents'] = [];
  const complain = (path: Path, message: string | undefined): void => {
    if (message) context.addIssue({ code: 'custom', path, message });
  };
  const idOf = (step: WrittenStep | undefined, path: Path): string | undefined =>
    step && (step.id ?? `step-${path.flatMap((key) => (typeof key === 'number' ? key + 1 : [])).join('-')}`);

  /** Adds to `known` the steps that may have run by the end of the list. */
  function addSteps(list: WrittenStep[], listPath: Path, after: string | undefined, known: Known): void {
    for (const [index, step] of list.entries()) {
      const path = [...listPath, index];
      const id = idOf(step, path) ?? '';
      if (id === 'trigger' || steps.some((other) => other.id === id))
        complain([...path, 'id'], `is "${id}", which is taken. Give the step another`);
      const next = idOf(list[index + 1], [...listPath, index + 1]) ?? after;
      const added = stepOf(step, path, { id, next }, known);
      steps.push(added);
      known[id] = OUTPUTS[added.kind];
      const before = { ...known };
      for (const [branch, { steps: inner }] of (step.route ?? []).entries()) {
        const within = { ...before };
        addSteps(inner, [...path, 'route', branch, 'steps'], next, within);
        Object.assign(known, within);
      }
    }
  }

  function stepOf(step: WrittenStep, path: Path, node: { id: string; next?: string }, known: Known): WorkflowStep {
    const { filter, route = [], agent, approval, post } = step;
    const check = (template: string | undefined, ...keys: Path): void =>
      complain([...path, ...keys], template && templateFault(template, known));
    if (filter) {
      complain([...path, 'filter'], conditionFault(filter, known));
      return { ...node, kind: 'filter', condition: filter };
    }
    if (agent) {
      const {
        agent: agentId,
        retry,
        timeout: timeoutMs,
        maxRetries = retry ? DEFAULT_RETRIES : undefined,
        ...rest
      } = agent;
      check(agent.message, 'agent', 'message');
      check(agent.conversationKey, 'agent', 'conversationKey');
      agents.push({ path: [...path, 'agent', 'agent'], agentId });
      return { ...node, ...rest, kind: 'agent', agentId, timeoutMs, maxRetries: retry === false ? 0 : maxRetries };
    }
    if (approval) {
      const { text, approvers, expires: expiresMs } = approval;
      check(text, 'approval', 'text');
      return { ...node, kind: 'approval', text, approvers: approvers?.length ? approvers : [owner], expiresMs };
    }
    if (post) {
      check(post.text, 'post', 'text');
      for (const target of post.to) if (typeof target !== 'string') check(target.room, 'post', 'to');
      if (post.to.includes('origin') && trigger.kind !== 'message')
        complain([...path, 'post', 'to'], `has "origin", but a ${trigger.kind} has no thread. Name a room or a person`);
      return { ...node, ...post, kind: 'post' };
    }
    const branches = route.map(({ if: condition, steps: inner }, index) => {
      const at = [...path, 'route', index];
      const unreachable = index < route.length - 1 ? 'has no "if", so it must be the last branch' : undefined;
      complain(condition ? [...at, 'if'] : at, condition ? conditionFault(condition, known) : unreachable);
      return { condition, next: idOf(inner[0], [...at, 'steps', 0]) ?? node.next };
    });
    return { ...node, kind: 'route', branches };
  }

  addSteps(written.steps, ['steps'], undefined, { trigger: OUTPUTS[trigger.kind] });
  if (steps.length > MAX_STEPS) complain(['steps'], `has more than ${MAX_STEPS} steps. Split the workflow`);
  return { workflow: { owner, enabled, trigger, steps }, secret: written.trigger.webhook?.secret, agents };
}

export const Workflows = z.record(Handle, WrittenWorkflow.transform(compile)).default({});
type Workflows = z.infer<typeof Workflows>;

/** In the order of the file, which is the order in which they are tried. */
export function messageTriggersOf(workflows: Workflows): MessageTrigger[] {
  return Object.entries(workflows).flatMap(([workflowId, { workflow }]) => {
    const { enabled, trigger } = workflow;
    return trigger.kind === 'message'
      ? { workflowId, enabledInFile: enabled, filter: trigger.filter, outsiders: trigger.outsiders }
      : [];
  });
}

export function webhookSecretsOf(workflows: Workflows): Map<string, string> {
  return new Map(Object.entries(workflows).flatMap(([id, { secret }]) => (secret ? [[id, secret]] : [])));
}

export function workflowProblems(
  workflows: Workflows,
  agents: Record<string, { owner: string; access?: string | string[] }>,
): Problem[] {
  return Object.entries(workflows).flatMap(([workflowId, { workflow, agents: named }]) =>
    named.flatMap(({ path, agentId }) => {
      const at = ['workflows', workflowId, ...path];
      const agent = Object.hasOwn(agents, agentId) ? agents[agentId] : undefined;
      if (!agent) return { path: at, message: `names "${agentId}", which is not under "agents"` };
      const { access } = agent;
      if (access === 'anyone' || [agent.owner, access].flat().includes(workflow.owner)) return [];
      return { path: at, message: `names "${agentId}", which ${workflow.owner} may not run. Add them to its "access"` };
    }),
  );
}
