import type { ZodType } from 'zod';
import type { RunContext, StepOptions } from './turn.ts';

/** A tool needs approval unless it is `readOnly`, or the config says otherwise. */
export interface Tool<Input = unknown> extends StepOptions {
  /** By default the name of its export, or of its file for a default export. */
  name?: string;
  description: string;
  /** A zod schema, or JSON Schema. */
  inputSchema?: ZodType<Input> | Record<string, unknown>;
  /** Returns text, or anything that JSON can hold. What it throws is told to the model. */
  execute(input: Input, context: RunContext): unknown;
}

export function defineTool<Input>(tool: Tool<Input>): Tool<Input> {
  return tool;
}
