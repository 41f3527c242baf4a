import { waitFor } from '@onedoor/testing/wait-for';
import { expect, test } from 'vitest';
import { ANN, startOnedoor } from './support/onedoor.ts';
import { serve, serveAll } from './support/services.ts';
import { buttonsOf, click, directMessagesTo } from './support/slack-controls.ts';

const MESSAGES_PER_WAVE = 15;

const AGENT = `export default async ({ text }) => {
  await new Promise((done) => setTimeout(done, Math.random() * 300));
  return text + '+';
};`;

const agent = (id, from) => ({ id, agent: { agent: 'echo', message: `{{ ${from} }}` } });
const steps = [
  agent('first', 'trigger.output.text'),
  { id: 'check', approval: { text: '{{ first.output.response }}' } },
  agent('second', 'check.output.text'),
  { post: { to: ['origin', { slack: '#outcomes' }], text: '{{ second.output.response }}' } },
];

test('every step of every execution happens once, whenever the scheduler or the coordinator is killed', {
  timeout: 120_000,
}, async () => {
  const onedoor = await startOnedoor({
    start: false,
    files: { 'echo.mjs': AGENT },
    config: { workflows: { relay: { owner: ANN, trigger: { message: { room: 'C1' } }, steps } } },
  });
  const { slack } = onedoor;
  slack.addChannel({ id: 'COUT', name: 'outcomes', members: ['UANN'] });
  const services = await serveAll(onedoor);
  const scheduler = services.scheduler ?? (await serve(onedoor, 'scheduler'));
  await scheduler.becomes('leading');
  slack.onPost((message) => void (buttonsOf(message).length > 0 && click(onedoor, structuredClone(message), 'UANN')));

  // Each wave is cut when its first execution reaches another step, so the rest are caught before, in and after it.
  const cuts = [
    [1, [scheduler]],
    [2, [scheduler, services.coordinator]],
    [3, [scheduler]],
  ];
  const threads = [];
  for (const [wave, [reached, victims]] of cuts.entries()) {
    const texts = Array.from({ length: MESSAGES_PER_WAVE }, (_, index) => `${wave}/${index}`);
    threads.push(...(await Promise.all(texts.map(async (text) => ({ text, threadTs: await onedoor.say(text) })))));
    await waitFor(async () =>
      (await onedoor.rows('executions')).some(
        ({ trigger, path }) => texts.includes(trigger.text) && path.length >= reached,
      ),
    );
    await Promise.all(victims.map(({ process }) => process.stop('SIGKILL')));
    expect((await onedoor.rows('executions')).filter(({ status }) => status === 'running')).not.toEqual([]);
    for (const victim of victims) victim.start();
  }

  await waitFor(() => slack.replies('COUT').length >= threads.length, 60_000);
  await onedoor.settle();
  const expected = threads.map(({ text }) => `${text}++`);
  expect((await Promise.all(threads.map(({ threadTs }) => onedoor.replies(threadTs)))).flat()).toEqual(expected);
  expect(
    slack
      .replies('COUT')
      .map(({ text }) => text)
      .sort(),
  ).toEqual(expected.toSorted());
  expect(directMessagesTo(onedoor, 'UANN')).toHaveLength(threads.length);
  expect(await onedoor.rows('runs')).toHaveLength(2 * threads.length);
  expect((await onedoor.rows('executions')).map(({ status }) => status)).toEqual(threads.map(() => 'completed'));
});
