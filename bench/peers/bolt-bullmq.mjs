// Bolt made durable: a mention is stored before it is acknowledged. One job runs the turn, and another sends the reply.
import { App } from '@slack/bolt';
import { Queue, Worker } from 'bullmq';
import { Redis } from 'ioredis';
import { announce, botToken, clientOptions, echo, host, port, redisUrl, signingSecret } from './settings.mjs';

/** As many as there are turns in flight, so that no job waits for a slot. */
const concurrency = 200;

const connection = new Redis(redisUrl(), { maxRetriesPerRequest: null });
const turns = new Queue('turns', { connection });
const replies = new Queue('replies', { connection });
const app = new App({ token: botToken, signingSecret, clientOptions, convoStore: false, processBeforeResponse: true });

// Finished jobs are kept, since their ids are what stops Slack's retries from being answered twice.
app.event('app_mention', async ({ event: { channel, ts, text } }) => {
  await turns.add('turn', { channel, ts, text }, { jobId: `${channel}-${ts}` });
});

async function runTurn({ id, data: { channel, ts, text } }) {
  const answer = echo(text);
  // Sent together, so that they can share a sync.
  await Promise.all([
    connection.rpush(`transcript:${id}`, text, answer),
    replies.add('reply', { channel, thread_ts: ts, markdown_text: answer }, { jobId: id }),
  ]);
}

async function sendReply({ data }) {
  await app.client.chat.postMessage(data);
}

const workers = [
  new Worker('turns', runTurn, { connection, concurrency }),
  new Worker('replies', sendReply, { connection, concurrency }),
];
for (const worker of workers) worker.on('failed', (_job, error) => console.error(error));

await Promise.all(workers.map((worker) => worker.waitUntilReady()));
await app.start({ host, port });
announce();
