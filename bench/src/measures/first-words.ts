import type { Measure } from '../bench.ts';
import { interleave } from '../rounds.ts';
import { untilCounted } from '../until.ts';

const WRITING_MS = 1500;
// Its first words are the time at which it wrote them.
const WRITER = `import { setTimeout as sleep } from 'node:timers/promises';
export default async function* (turn) {
  await sleep(Number(turn.text));
  yield Date.now() + ' ';
  await sleep(${WRITING_MS});
  yield 'Done';
}`;

const THINKING_MS = { 'at once': 0, 'after a second': 1000 };

export const firstWords: Measure = async (bench) => {
  const onedoor = await bench.freshOnedoor('first-words', WRITER);
  const delayOf = async (thinkingMs: number): Promise<number> => {
    const thread = await onedoor.slack.send(String(thinkingMs));
    await untilCounted(1, 'streams of an answer that is slow to write', () => Number(onedoor.streams.has(thread)));
    const { text = '', startedAtMs = 0 } = onedoor.streams.get(thread) ?? {};
    await onedoor.replies.expect(thread, `${text} Done`);
    return startedAtMs - Number(text);
  };
  const samples = await interleave(bench.rounds, Object.values(THINKING_MS), delayOf);
  await onedoor.stop();
  return Object.keys(THINKING_MS).map((when, index) => ({
    what: `First streamed words reach Slack, from an agent that writes them ${when}`,
    samples: samples[index] ?? [],
    unit: 'ms',
    target: { atMost: 1000 },
  }));
};
