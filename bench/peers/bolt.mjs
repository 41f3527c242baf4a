// Bolt with nothing stored: it acknowledges at once, and answers from memory.
import { App } from '@slack/bolt';
import { announce, botToken, clientOptions, echo, host, port, signingSecret } from './settings.mjs';

const app = new App({ token: botToken, signingSecret, clientOptions, convoStore: false });

app.event('app_mention', async ({ event, client }) => {
  await client.chat.postMessage({ channel: event.channel, thread_ts: event.ts, markdown_text: echo(event.text) });
});

await app.start({ host, port });
announce();
