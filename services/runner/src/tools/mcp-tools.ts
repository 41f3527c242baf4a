import type { Client } from '@modelcontextprotocol/sdk/client/index.js';
import type { CallToolResult, Tool as McpTool } from '@modelcontextprotocol/sdk/types.js';
import type { RunContext } from '@onedoor/agent';
import { digestOf, MAX_TIMEOUT_MS, messageOf } from '@onedoor/contracts';
import { traceCarrier } from '@onedoor/telemetry/tracing';
import { isAnswerOfServer, type McpServer, withMcpClient } from './mcp-connections.ts';
import type { RunnableTool } from './runnable-tool.ts';

const MAX_PAGES = 20;

/** A server's tools, each named `SERVER_TOOL`. */
export async function mcpTools(name: string, server: McpServer, context: RunContext): Promise<RunnableTool[]> {
  const list = (): Promise<McpTool[]> => withMcpClient(server, (client) => listTools(client, context.signal));
  // Twice, since a connection that was kept may have gone stale.
  const tools = await list()
    .catch(list)
    .catch((error) => {
      throw new Error(
        `Cannot reach the MCP server "${name}" (${messageOf(error)}). Check its settings, and that it runs.`,
      );
    });
  return tools.map(({ name: tool, description = '', inputSchema, annotations }) => {
    const readOnly = annotations?.readOnlyHint === true;
    return {
      name: `${name}_${tool}`.replace(/[^\w-]/g, '_').slice(0, 64),
      description,
      jsonSchema: inputSchema,
      readOnly,
      idempotent: readOnly || annotations?.idempotentHint === true,
      sensitive: !readOnly,
      async execute(input) {
        const call = { name: tool, arguments: input as Record<string, unknown>, _meta: traceCarrier() };
        // The run's own timeout is the one that counts.
        const options = { signal: AbortSignal.any([context.signal]), timeout: MAX_TIMEOUT_MS };
        const result = (await withMcpClient(server, (client) =>
          client.callTool(call, undefined, options).catch((error) => {
            if (readOnly || isAnswerOfServer(error)) throw error;
            throw new Error(`Outcome unknown: the server gave no answer (${messageOf(error)}), and may have acted.`);
          }),
        )) as CallToolResult;
        const text = await textOf(result, tool, context);
        if (result.isError) throw new Error(text);
        return text;
      },
    };
  });
}

async function listTools(client: Client, signal: AbortSignal): Promise<McpTool[]> {
  const tools: McpTool[] = [];
  let cursor: string | undefined;
  for (let pages = 0; pages < MAX_PAGES && (pages === 0 || cursor); pages++) {
    const page = await client.listTools({ cursor }, { signal: AbortSignal.any([signal]) });
    tools.push(...page.tools);
    cursor = page.nextCursor;
  }
  return tools;
}

/** Binary results become artifacts. */
async function textOf(
  { content, structuredContent }: CallToolResult,
  tool: string,
  context: RunContext,
): Promise<string> {
  const store = async (base64: string, mediaType: string | undefined): Promise<string> => {
    const { name, url } = await context.artifact({
      // Only the latest artifact of a name is listed, and a tool may be called many times.
      name: `${tool}-${digestOf(base64).slice(0, 8)}`,
      data: Buffer.from(base64, 'base64'),
      mediaType,
    });
    return `[${name}](${url})`;
  };
  const pieces = content.map((part) => {
    if (part.type === 'text') return part.text;
    if (part.type === 'resource_link') return `[${part.name}](${part.uri})`;
    if (part.type !== 'resource') return store(part.data, part.mimeType);
    return 'text' in part.resource ? part.resource.text : store(part.resource.blob, part.resource.mimeType);
  });
  return (await Promise.all(pieces)).join('\n') || JSON.stringify(structuredContent ?? null);
}
