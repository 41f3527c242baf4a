import { z } from 'zod';

/** A tool from any source, as the model's loop sees it. */
export interface RunnableTool {
  name: string;
  description: string;
  jsonSchema: Record<string, unknown>;
  readOnly: boolean;
  idempotent: boolean;
  /** Needs approval, unless the config says otherwise. */
  sensitive: boolean;
  /** Checks the model's arguments, before anyone is asked to approve them. */
  schema?: z.ZodType;
  execute(input: unknown, stepId: string): unknown;
}

export function jsonSchemaOf(schema: z.ZodType): Record<string, unknown> {
  return z.toJSONSchema(schema, { io: 'input', target: 'draft-7', unrepresentable: 'any' });
}
