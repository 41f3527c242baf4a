import { startModelSimulator } from '@onedoor/testing/model/simulator';
import { afterAll } from 'vitest';
import { startA2aAgents } from './a2a-agents.ts';
import { startAguiAgent } from './agui-agents.ts';
import { startGchat } from './gchat.ts';
import { serveEverything } from './mcp.ts';
import { startMailServer } from './smtp.ts';

const MCP_TOKEN = 'a-token-for-the-mcp-server';

/** All that Onedoor can call besides Slack, for every test of a file. */
export async function shareOutside() {
  const [model, gchat, a2a, agui, mcp, mail] = await Promise.all([
    ...[startModelSimulator(), startGchat(), startA2aAgents(), startAguiAgent()],
    ...[serveEverything(MCP_TOKEN), startMailServer()],
  ]);
  afterAll(() => Promise.all([model, gchat, a2a, agui, mcp].map((server) => server.close())));
  a2a.mount('/agent');
  return {
    ...{ model, gchat, a2a, agui, mcp, mail },
    secrets: [model.apiKey, MCP_TOKEN],
    /** What an agent's config needs in order to use each. */
    drivers: {
      a2a: { a2a: { url: `${a2a.url}/agent` } },
      agui: { agui: { url: `${agui.url}/agent` } },
      mcp: {
        model: model.settings(),
        mcp: { all: { url: mcp.url, headers: { Authorization: `Bearer ${MCP_TOKEN}` } } },
      },
    },
    /** What each platform was asked, and how often each of the others. */
    calls: ({ slack }) => ({
      slack: slack.calls.map(({ method }) => method),
      // A running ingress pulls all the time.
      gchat: gchat.api.calls.map(({ method }) => method).filter((method) => method !== 'pubsub.pull'),
      model: model.requests.length,
      a2a: a2a.requests.length,
      agui: agui.requests.length,
      mcp: mcp.requests.length,
      mail: mail.mails.length,
    }),
  };
}
