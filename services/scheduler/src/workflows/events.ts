import {
  type CoordinatorCommand,
  ExecutionEnding,
  ExecutionFacts,
  event,
  Handle,
  Id,
  TimeMs,
  Values,
  Workflow,
} from '@onedoor/contracts';
import { z } from 'zod';

const workflowId = Handle;
const executionId = Id;

export const EXECUTION_EVENTS = [
  event('workflow.defined', { workflowId, digest: Id, workflow: Workflow }),
  event('workflow.overridden', { workflowId, enabled: z.boolean().optional() }),
  event('workflow.removed', { workflowId }),
  event('workflow.scheduled', { workflowId, nextAtMs: TimeMs.optional() }),
  event('workflow.reset', { thread: z.string(), person: Id }),

  event('execution.started', { execution: ExecutionFacts, person: Id.optional(), content: Values.optional() }),
  event('execution.entered', {
    executionId,
    stepId: Id,
    kind: z.enum(['filter', 'route', 'agent', 'approval', 'post']),
    approvalId: Id.optional(),
    content: Values.optional(),
  }),
  event('execution.running', { executionId, runId: Id }),
  event('execution.called', { executionId, content: Values.optional() }),
  event('execution.left', { executionId, content: Values.optional() }),
  event('execution.troubled', { executionId, content: z.object({ error: z.string() }).optional() }),
  event('execution.ended', { executionId, status: ExecutionEnding, person: Id.optional() }),

  event('errand.requested', { errandId: Id, content: z.custom<CoordinatorCommand>().optional() }),
  event('errand.done', { errandId: Id }),
] as const;
