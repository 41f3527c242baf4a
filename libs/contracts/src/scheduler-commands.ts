import { z } from 'zod';
import { AUTOMATION_COMMANDS } from './automations.ts';
import { WORKFLOW_COMMANDS } from './workflows.ts';

export const SchedulerCommand = z.discriminatedUnion('type', [...AUTOMATION_COMMANDS, ...WORKFLOW_COMMANDS]);
export type SchedulerCommand = z.infer<typeof SchedulerCommand>;
export type SchedulerCommandOf<Type extends SchedulerCommand['type']> = Extract<SchedulerCommand, { type: Type }>;
