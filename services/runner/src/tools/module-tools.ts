import { basename, extname } from 'node:path';
import type { RunContext, Tool } from '@onedoor/agent';
import { OnedoorError } from '@onedoor/contracts';
import { z } from 'zod';
import { loadUserCode } from '../worker/user-code.ts';
import { jsonSchemaOf, type RunnableTool } from './runnable-tool.ts';

const schemas = new WeakMap<Tool, Pick<RunnableTool, 'schema' | 'jsonSchema'>>();

function isTool(value: unknown): value is Tool {
  return typeof (value as Tool | undefined)?.execute === 'function';
}

/** Every tool that a file exports, alone or in a list. */
export async function moduleTools(baseDir: string, path: string, context: RunContext): Promise<RunnableTool[]> {
  const exported = Object.entries(await loadUserCode(baseDir, path)).flatMap(([exportName, value]) => {
    const name = exportName === 'default' ? basename(path, extname(path)) : exportName;
    return [value]
      .flat()
      .filter(isTool)
      .map((tool): [Tool, string] => [tool, tool.name ?? name]);
  });
  if (exported.length === 0) {
    throw new OnedoorError(
      'agent.no_tool',
      `${path} exports no tool. Export an object with description, inputSchema and execute.`,
    );
  }
  return [...new Map(exported)].map(([tool, name]) => ({
    name,
    description: tool.description,
    ...schemaOf(tool),
    readOnly: tool.readOnly === true,
    idempotent: tool.readOnly === true || tool.idempotent === true,
    sensitive: tool.readOnly !== true,
    execute: (input) => tool.execute(input, context),
  }));
}

function schemaOf(tool: Tool): Pick<RunnableTool, 'schema' | 'jsonSchema'> {
  const both = schemas.get(tool) ?? bothForms(tool);
  schemas.set(tool, both);
  return both;
}

function bothForms({ inputSchema = z.object({}) }: Tool): Pick<RunnableTool, 'schema' | 'jsonSchema'> {
  if (!(inputSchema instanceof z.ZodType)) return { schema: z.fromJSONSchema(inputSchema), jsonSchema: inputSchema };
  // By default zod drops an unknown argument, so an approver could be shown a `dryRun` that the tool never gets.
  const schema = inputSchema instanceof z.ZodObject && !inputSchema.def.catchall ? inputSchema.strict() : inputSchema;
  return { schema, jsonSchema: jsonSchemaOf(schema) };
}
