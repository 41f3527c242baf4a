import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { DEFAULT_INHERITED_ENV_VARS, StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { ErrorCode, McpError } from '@modelcontextprotocol/sdk/types.js';
import { digestOfValue, type McpSettings } from '@onedoor/contracts';
import { traceCarrier } from '@onedoor/telemetry/tracing';

const IDLE_TIMEOUT_MS = 5 * 60_000;

interface Connection {
  client: Promise<Client>;
  users: number;
  idle?: NodeJS.Timeout;
}

export interface McpServer {
  settings: McpSettings;
  baseDir: string;
  /** Agents do not share a server, since it may keep state. */
  agentId: string;
}

const connections = new Map<string, Connection>();

/** Uses a connection that is kept between runs, and closed once it is idle or broken. */
export async function withMcpClient<Value>(
  server: McpServer,
  work: (client: Client) => Promise<Value>,
): Promise<Value> {
  const key = digestOfValue(server);
  const forget = (): void => void (connections.get(key) === connection && connections.delete(key));
  const connection: Connection = connections.get(key) ?? { client: connect(server, () => forget()), users: 0 };
  connections.set(key, connection);
  connection.users++;
  clearTimeout(connection.idle);
  const close = (): void => {
    forget();
    connection.client.then((client) => client.close()).catch(() => {});
  };
  try {
    return await work(await connection.client);
  } catch (error) {
    // An HTTP server that restarted no longer knows our session. The next use starts a new one.
    if (server.settings.url && !isAnswerOfServer(error)) forget();
    await connection.client.catch(forget);
    throw error;
  } finally {
    if (--connection.users === 0)
      connection.idle = setTimeout(close, connections.get(key) === connection ? IDLE_TIMEOUT_MS : 0);
  }
}

/** As against a connection that broke, or a wait that we gave up. */
export function isAnswerOfServer(error: unknown): boolean {
  return error instanceof McpError && ![ErrorCode.ConnectionClosed, ErrorCode.RequestTimeout].includes(error.code);
}

async function connect(server: McpServer, onClose: () => void): Promise<Client> {
  const client = new Client({ name: 'onedoor', version: '1' });
  client.onclose = onClose;
  await client.connect(transportOf(server));
  return client;
}

function fetchInTrace(url: string | URL, init?: RequestInit): Promise<Response> {
  return fetch(url, { ...init, headers: { ...traceCarrier(), ...Object.fromEntries(new Headers(init?.headers)) } });
}

function transportOf({ settings: { url, headers, command = '', args, env }, baseDir }: McpServer): Transport {
  if (url) return new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers }, fetch: fetchInTrace });
  // The SDK adds variables of ours unless they are overridden. PATH stays, or the command could not be found.
  const withheld = Object.fromEntries(
    DEFAULT_INHERITED_ENV_VARS.filter((name) => name !== 'PATH').map((name) => [name, undefined]),
  );
  // Its standard error is dropped, since it could hold the credentials that it was given.
  return new StdioClientTransport({
    command,
    args,
    cwd: baseDir,
    env: { ...withheld, ...env } as Record<string, string>,
    stderr: 'ignore',
  });
}
