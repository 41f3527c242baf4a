// Vercel's Chat SDK, with its locks, duplicate checks and subscriptions in Redis. It acknowledges before it stores.
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { createSlackAdapter } from '@chat-adapter/slack';
import { createRedisState } from '@chat-adapter/state-redis';
import { Chat, ConsoleLogger } from 'chat';
import { announce, apiUrl, botToken, clientOptions, echo, host, port, redisUrl, signingSecret } from './settings.mjs';

const logger = new ConsoleLogger('warn');
const chat = new Chat({
  userName: 'bot',
  adapters: { slack: createSlackAdapter({ botToken, signingSecret, apiUrl, webClientOptions: clientOptions, logger }) },
  state: createRedisState({ url: redisUrl(), logger }),
  logger,
});

chat.onNewMention(async (thread, message) => {
  // So that follow-ups in the thread would reach it, as they reach Onedoor.
  await thread.subscribe();
  await thread.post({ markdown: echo(message.text) });
});

await chat.initialize();
createServer(async (request, response) => {
  const { method, headers, url } = request;
  const answer = await chat.webhooks.slack(
    new Request(`http://${host}:${port}${url}`, { method, headers, body: await text(request) }),
  );
  response.writeHead(answer.status).end(await answer.text());
}).listen(port, host, announce);
