import { SigningKey } from '@onedoor/testing/gchat/keys';
import { serveOnLoopback } from '../loopback.ts';
import type { Scope } from '../scope.ts';
import { Replies } from '../slack/replies.ts';
import { CHANNEL } from '../slack/workspace.ts';

export const PROJECT_NUMBER = '111';
export const SPACE = `spaces/${CHANNEL}`;
export const APP = { name: 'users/900', displayName: 'Onedoor', type: 'BOT' };

const BYLINE = '**bench**\n\n';

export interface GchatStandIn {
  /** The config's `gchat` section. Every address in it leads here. */
  section: Record<string, string>;
  googleKey: SigningKey;
  replies: Replies;
}

/** As little of Google as a turn needs, with no quota, since it shares the cores with the system that is timed. */
export async function startGchatStandIn(scope: Scope): Promise<GchatStandIn> {
  const [googleKey, replies] = [new SigningKey(), new Replies()];

  function call(request: string, body: string): object {
    if (request.startsWith(`POST /v1/${SPACE}/messages?`) && request.includes('messageReplyOption=')) {
      const { text, thread } = JSON.parse(body) as { text: string; thread: { name: string } };
      replies.take({ channel: CHANNEL, thread: thread.name, text: text.replace(BYLINE, '') });
      return { name: `${thread.name.replace('threads', 'messages')}.R${replies.postCount}`, text, thread, sender: APP };
    }
    if (request === 'POST /token') return { access_token: 'for-the-benchmark', expires_in: 3600, token_type: 'Bearer' };
    if (request === 'GET /certs') return { [googleKey.id]: googleKey.publicPem };
    if (request.startsWith('GET /v1/spaces?')) return {};
    throw new Error(`it called ${request}, which bench/src/gchat/stand-in.ts does not answer`);
  }

  const apiUrl = await serveOnLoopback(scope, (request, body, response) => {
    try {
      const result = call(`${request.method} ${request.url}`, body);
      response.setHeader('content-type', 'application/json').end(JSON.stringify(result));
    } catch (error) {
      scope.fail(new Error(`Onedoor on Google Chat: ${(error as Error).message}`));
      response.writeHead(400).end();
    }
  });
  const credentials = JSON.stringify({ client_email: 'bench@example.com', private_key: new SigningKey().privatePem });
  const addresses = { apiUrl, tokenUrl: `${apiUrl}/token`, certsUrl: `${apiUrl}/certs` };
  return { googleKey, replies, section: { projectNumber: PROJECT_NUMBER, credentials, ...addresses } };
}
