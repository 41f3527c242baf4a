import { waitFor } from '@onedoor/testing/wait-for';
import { describe, expect, test } from 'vitest';
import { ANN, shareOnedoor } from './support/onedoor.ts';
import { buttonsOf, click, directMessagesTo, sendEvent, slash } from './support/slack-controls.ts';

const CLERK = `export default async ({ text, approve, ask, step, signal }) => {
  if (text.endsWith('hang')) await new Promise((resolve) => signal.addEventListener('abort', resolve));
  if (text === 'ask') return 'Painted ' + (await ask('Which colour?'));
  if (!text.startsWith('do ')) return 'You said: ' + text;
  if (!(await approve(text.split(' ')[1], { text }))) return 'Left alone.';
  return step('work', () => 'Done.');
};`;

const clerk = (more) => ({ owner: ANN, module: './clerk.mjs', ...more });
const shared = shareOnedoor({
  files: { 'clerk.mjs': CLERK },
  config: {
    agents: {
      clerk: clerk({
        name: 'Clerk <!here>',
        default: true,
        approvals: { refund: { approvers: ['lead@example.com'] }, list: { expires: '300ms' } },
      }),
      vault: clerk({ access: ['keeper@example.com'] }),
    },
  },
});

const cardsIn = (threadTs) => shared.current.slack.replies('C1', threadTs).filter(({ blocks }) => blocks);
const cardIn = (threadTs, index = 0) => waitFor(() => cardsIn(threadTs)[index]).then((card) => structuredClone(card));
const shows = (message, words) => JSON.stringify(message).includes(words) && buttonsOf(message).length === 0;
const toldPrivately = (user, words) =>
  waitFor(() => shared.current.slack.ephemerals.some((one) => one.user === user && one.text.includes(words)));
const runsIn = async (threadTs) => (await shared.current.rows('runs')).filter(({ to }) => to?.thread === threadTs);
const said = (threadTs, text) =>
  waitFor(() => shared.current.slack.replies('C1', threadTs).some((one) => one.text === text));
const running = (threadTs) => waitFor(async () => (await runsIn(threadTs))[0]?.status === 'running');
async function stepsIn(threadTs) {
  const runIds = (await runsIn(threadTs)).map(({ runId }) => runId);
  return (await shared.current.events('step.started')).filter(
    ({ runId, name }) => runIds.includes(runId) && name === 'work',
  );
}

describe('buttons', () => {
  test("a bystander's click is refused privately, and the owner's still works", async () => {
    const onedoor = shared.current;
    const threadTs = await onedoor.mention('do delete');
    const card = await cardIn(threadTs);
    await click(onedoor, card, 'UBOB');
    await toldPrivately('UBOB', 'not an approver');
    expect(await onedoor.rows('approvals')).toMatchObject([{ status: 'pending' }]);
    expect(await stepsIn(threadTs)).toEqual([]);
    await click(onedoor, card, 'UANN');
    await said(threadTs, 'Done.');
    expect(directMessagesTo(onedoor, 'UANN')).toEqual([]);
  });

  test('an approver who has never written gets the card directly, and is identified by their click', async () => {
    const onedoor = shared.current;
    onedoor.slack.addUser({ id: 'ULEAD', name: 'Lead', email: 'lead@example.com' });
    const threadTs = await onedoor.mention('do refund');
    const direct = await waitFor(() => directMessagesTo(onedoor, 'ULEAD')[0]);
    await click(onedoor, direct, 'ULEAD', 'deny');
    await said(threadTs, 'Left alone.');
    await waitFor(() =>
      [...directMessagesTo(onedoor, 'ULEAD'), ...cardsIn(threadTs)].every((card) => shows(card, 'Denied by')),
    );
    expect(await onedoor.rows('held')).toEqual([]);
  });

  test('a card outlives a restart, and two clicks make one decision', async () => {
    const onedoor = shared.current;
    const threadTs = await onedoor.mention('do delete');
    const card = await cardIn(threadTs);
    await onedoor.settle();
    await onedoor.restart();
    await Promise.all([click(onedoor, card, 'UANN'), click(onedoor, card, 'UANN')]);
    await said(threadTs, 'Done.');
    await waitFor(() => shows(cardsIn(threadTs)[0], 'Approved by'));
    await onedoor.settle();
    const approvalId = buttonsOf(card)[0].value;
    expect((await onedoor.events('approval.ended')).filter((ended) => ended.approvalId === approvalId)).toHaveLength(1);
    expect(await stepsIn(threadTs)).toHaveLength(1);
  });

  test('a click on an expired card decides nothing, not even the request that came after it', async () => {
    const onedoor = shared.current;
    const threadTs = await onedoor.mention('do list');
    await said(threadTs, 'Left alone.');
    await onedoor.say('do drop', { threadTs });
    const pending = await cardIn(threadTs, 1);
    const expired = (await onedoor.rows('approvals')).find(({ name }) => name === 'list');
    const stale = JSON.stringify(pending).replaceAll(buttonsOf(pending)[0].value, expired.approvalId);
    await click(onedoor, { ...JSON.parse(stale), ts: cardsIn(threadTs)[0].ts }, 'UANN');
    await toldPrivately('UANN', 'already expired');
    await waitFor(() => shows(cardsIn(threadTs)[0], 'Expired'));
    expect((await onedoor.rows('approvals')).find(({ name }) => name === 'drop').status).toBe('pending');
    expect(await stepsIn(threadTs)).toEqual([]);
  });

  test('a card spells out characters that hide or reorder text', async () => {
    const card = await cardIn(await shared.current.mention('do pay a\u202Eb\u200Bc\u{E0041}d\u3164é'));
    const [{ text }] = card.blocks;
    expect(text).toContain('a\\u202eb\\u200bc\\udb40\\udc41d\\u3164é');
  });
});

describe('words', () => {
  test("status says what is awaited, and the asker's next message answers the question", async () => {
    const { mention, say, replies } = shared.current;
    const threadTs = await mention('ask');
    await said(threadTs, 'Which colour?');
    await say('Status', { threadTs });
    await say('green', { threadTs });
    expect((await replies(threadTs, 3)).slice(1)).toEqual([
      expect.stringContaining('an answer to my question'),
      'Painted green',
    ]);
  });

  test('stop cancels what runs and what waits, also where several people talk', async () => {
    const { mention, say } = shared.current;
    const threadTs = await mention('hang');
    await say('and this', { threadTs, user: 'UBOB' });
    await say('stop', { threadTs });
    await said(threadTs, 'Stopped.');
    expect((await runsIn(threadTs)).map(({ status }) => status)).toEqual(['cancelled', 'cancelled']);
  });

  test("Slack's Stop button stops the run, but not for someone whom the agent does not answer", async () => {
    const onedoor = shared.current;
    const threadTs = await onedoor.mention('vault hang');
    await running(threadTs);
    const press = (user) => sendEvent(onedoor, { type: 'agent_session_stopped', thread_ts: threadTs, user });
    await press('UBOB');
    await toldPrivately('UBOB', 'does not answer you');
    await running(threadTs);
    await press('UANN');
    await said(threadTs, 'Stopped.');
    expect(await runsIn(threadTs)).toMatchObject([{ status: 'cancelled' }]);
  });

  test('a listed person who is not identified yet can stop a run', async () => {
    const { mention, say, slack } = shared.current;
    slack.addUser({ id: 'UKEEP', name: 'Keeper', email: 'keeper@example.com' });
    const threadTs = await mention('vault hang');
    await say('stop', { threadTs, user: 'UKEEP' });
    await said(threadTs, 'Stopped.');
    expect(await runsIn(threadTs)).toMatchObject([{ status: 'cancelled' }]);
  });

  test('mute keeps the agent out until it is mentioned, and help starts no run', async () => {
    const { mention, say, replies } = shared.current;
    const threadTs = await mention('one');
    await replies(threadTs);
    for (const text of ['help', 'mute', 'unheard', '<@UBOT> two', 'three']) await say(text, { threadTs });
    expect((await replies(threadTs, 5)).slice(1)).toEqual([
      expect.stringContaining('`mute`'),
      expect.stringContaining('stay out'),
      'You said: two',
      'You said: three',
    ]);
    expect(await runsIn(threadTs)).toHaveLength(3);
  });
});

test('the slash command answers privately, from any room, and names only the agents that are open to the person', async () => {
  const onedoor = shared.current;
  await onedoor.replies(await onedoor.mention('hello'));
  expect(await slash(onedoor, '')).toEqual({ response_type: 'ephemeral', text: expect.stringContaining('`stop`') });
  expect((await slash(onedoor, ' Agents', 'UBOB')).text).toBe('- `clerk`: Clerk &lt;!here&gt; (the default)');
  expect((await slash(onedoor, 'status')).text).toMatch(/is up.*`clerk`: \d running.*`vault`/s);
});
