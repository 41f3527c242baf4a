import { randomUUID } from 'node:crypto';
import { json } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { createServer } from '@modelcontextprotocol/server-everything/dist/server/index.js';
import { LoopbackServer } from '@onedoor/testing/slack/loopback-server';

/** The program of one of the MCP project's reference servers. */
export const referenceServer = (name) =>
  fileURLToPath(new URL(`../../node_modules/@modelcontextprotocol/server-${name}/dist/index.js`, import.meta.url));

/** The reference server "everything" over Streamable HTTP. Its own launcher would listen on every interface. */
export async function serveEverything(token) {
  const server = new LoopbackServer();
  const sessions = new Map();
  const requests = [];
  server.http.on('request', async (request, response) => {
    const { authorization, 'mcp-session-id': sessionId } = request.headers;
    if (authorization !== `Bearer ${token}`) {
      return response.writeHead(401).end(`Unknown token ${authorization?.split(' ')[1]} at ${request.url}`);
    }
    if (sessionId && !sessions.has(sessionId)) return response.writeHead(404).end();
    const transport =
      sessions.get(sessionId) ??
      new StreamableHTTPServerTransport({
        sessionIdGenerator: randomUUID,
        onsessioninitialized: (id) => void sessions.set(id, transport),
      });
    if (!sessionId) await createServer().server.connect(transport);
    const body = request.method === 'POST' ? await json(request) : undefined;
    requests.push({ headers: request.headers, body });
    await transport.handleRequest(request, response, body);
  });
  await server.start();
  return { url: `${server.origin}/mcp`, requests, forgetSessions: () => sessions.clear(), close: () => server.stop() };
}
