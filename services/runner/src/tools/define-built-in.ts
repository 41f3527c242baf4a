import { z } from 'zod';
import type { Execution } from '../worker/execution.ts';
import { jsonSchemaOf, type RunnableTool } from './runnable-tool.ts';
import type { Skill } from './skills.ts';

export interface Scope extends Execution {
  skills: Skill[];
}

export interface BuiltIn {
  name: string;
  offered(scope: Scope): boolean;
  bind(scope: Scope): RunnableTool;
}

/** Onedoor's own tools are safe to repeat, and need no approval. */
export function builtIn<Shape extends z.ZodRawShape>(
  tool: { name: string; description: string; input: Shape; readOnly: boolean; offered?(scope: Scope): boolean },
  run: (input: z.infer<z.ZodObject<Shape>>, scope: Scope, stepId: string) => unknown,
): BuiltIn {
  const { name, description, readOnly, offered = () => true } = tool;
  const schema = z.object(tool.input);
  const fixed = {
    name,
    description,
    readOnly,
    schema,
    jsonSchema: jsonSchemaOf(schema),
    idempotent: true,
    sensitive: false,
  };
  return {
    name,
    offered,
    bind: (scope) => ({ ...fixed, execute: (input, stepId) => run(input as never, scope, stepId) }),
  };
}

export const attended = ({ job }: Scope): boolean => !job.run.headless;
