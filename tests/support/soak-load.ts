import { setTimeout as sleep } from 'node:timers/promises';
import { call } from '@onedoor/testing/model/simulator';
import { waitFor } from '@onedoor/testing/wait-for';
import { SPACE, textOf } from './gchat.ts';
import { ANN, isFinished } from './onedoor.ts';

export const SCHEDULES = 3;
export const SCHEDULE_SECONDS = 5;
export const PATIENCE_MS = 150_000;

const SLOW_MS = 1200;

export const FILES = {
  'echo.mjs': `import { setTimeout as sleep } from 'node:timers/promises';
export default async function* ({ text, history, runId }) {
  if (text === 'Tick.') return yield runId;
  yield text;
  await sleep(text.includes('slow') ? ${SLOW_MS} : 20);
  yield ' after ' + history.length / 2;
}`,
  'lookup.mjs': `export default {
  description: 'Looks up a case.',
  readOnly: true,
  inputSchema: { type: 'object', properties: { text: { type: 'string' } }, required: ['text'] },
  execute: async ({ text }) => text.toUpperCase(),
};`,
};

export function configOf(model) {
  const tick = { agent: 'echo', cron: `*/${SCHEDULE_SECONDS} * * * * *`, task: 'Tick.', to: [{ slack: '#general' }] };
  return {
    agents: {
      echo: { owner: ANN, module: './echo.mjs', default: true },
      atlas: { owner: ANN, model: model.settings(), tools: './lookup.mjs' },
    },
    automations: Object.fromEntries(
      Array.from({ length: SCHEDULES }, (_, n) => [`tick${n}`, { ...tick, enabled: true }]),
    ),
    delivery: { previewsPerMinute: 10_000 },
  };
}

const caseIn = (text) => /case \d+\/\d+/.exec(text)[0];

/** It calls the tool, and then streams what the tool found. Now and then it refuses, or breaks off. */
export const modelScript =
  (random) =>
  ({ text, round, results }) => {
    if (random() < 0.02) return { refuse: 'rate-limit', retryAfterSeconds: 1 };
    if (round === 0) return call('lookup', { text: caseIn(text) });
    return { text: ['Found ', results[0], '.'], hold: sleep(SLOW_MS), breaks: random() < 0.02 ? 'cut' : undefined };
  };

/** Each kind says its texts in one new conversation, and gives the answers that it is owed and a way to read them. */
export function kindsOfConversation(onedoor, gchat, random) {
  const echoes = (texts) => texts.map((text, index) => `${text} after ${index}`);

  /** A follow-up waits for the acknowledgement of the message before it, which fixes the order, but not for its answer. */
  async function inThread(texts, mention, say) {
    let thread;
    for (const text of texts) {
      thread = await (thread && random() < 0.5 ? say : mention)(text, thread);
      await sleep(random() * 2000);
    }
    return thread;
  }
  async function inSlack(texts, owed) {
    const by = (send) => async (text, threadTs) => {
      const ts = await send(text, { threadTs });
      return threadTs ?? ts;
    };
    const threadTs = await inThread(texts, by(onedoor.mention), by(onedoor.say));
    const shown = (reply) =>
      isFinished(reply) && reply.streaming_state !== 'in_progress' ? reply.text : '(unfinished)';
    return { owed, read: () => onedoor.slack.replies('C1', threadTs).map(shown) };
  }

  return {
    slack: (texts) => inSlack(texts, echoes(texts)),
    model: (texts) =>
      inSlack(
        texts.map((text) => `atlas ${text}`),
        texts.map((text) => `Found ${caseIn(text).toUpperCase()}.`),
      ),
    async gchat(texts) {
      const by = (send) => (text, thread) => send(text, { thread });
      const thread = await inThread(texts, by(gchat.mention), by(gchat.say));
      return { owed: echoes(texts), read: () => gchat.replies(SPACE, thread).map(textOf) };
    },
    async api(texts) {
      const answers = [];
      for (const message of texts) {
        const body = { message, agent: 'echo', conversation_key: texts[0] };
        const ended = async () => {
          const response = await onedoor.api('POST', '/runs', body, { headers: { 'idempotency-key': message } });
          return response.status === 200 && response.body;
        };
        const { response, error } = await waitFor(
          () =>
            ended()
              .catch(() => false)
              .then((run) => run || sleep(500)),
          PATIENCE_MS,
        );
        answers.push(response ?? error);
      }
      return { owed: echoes(texts), read: () => answers };
    },
  };
}
