import { call, gate, inRounds } from '@onedoor/testing/model/simulator';
import { waitFor } from '@onedoor/testing/wait-for';
import { afterEach, beforeAll, describe, expect, test } from 'vitest';
import { decide, shareModel, TOOLS } from './support/coworkers.ts';
import { ANN, isFinished, shareOnedoor } from './support/onedoor.ts';
import { END, startPuppet } from './support/puppet.ts';

const SECRET = 'a-secret-cut-in-two';
const WRITING = /^chat\./;

const [puppet, model] = [await startPuppet(), await shareModel()];
const shared = shareOnedoor({
  env: puppet.options.env,
  files: { ...puppet.options.files, 'tools.ts': TOOLS, 'quick.mjs': "export default function* () { yield 'Hello!'; }" },
  secrets: [SECRET],
  config: {
    delivery: { previewsPerMinute: 1000 },
    agents: {
      echo: { owner: ANN, module: './echo.mjs', default: true, listen: [{ room: 'C1', keywords: ['turn'] }] },
      quick: { owner: ANN, module: './quick.mjs' },
      atlas: { owner: ANN, model: model.settings(), tools: ['./tools.ts'] },
    },
  },
});

let onedoor;
let slack;
let usualSwitches;
beforeAll(async () => {
  onedoor = shared.current;
  slack = onedoor.slack;
  usualSwitches = structuredClone(slack.switches);
  await onedoor.replies(await onedoor.mention('quick warm up'));
});
afterEach(() => Object.assign(slack.switches, usualSwitches));

/** A thread, as a person and as Slack see it. Its faults strike no other thread, so tests can run side by side. */
function watch(threadTs, channel = 'C1') {
  const seen = new Set();
  slack.onPost(({ thread_ts, ts }) => thread_ts === threadTs && seen.add(ts));
  const isHere = (args) => args.thread_ts === threadTs || seen.has(args.ts);
  const messages = () => slack.replies(channel, threadTs);
  const run = async () => (await onedoor.rows('runs')).find(({ to }) => to?.thread === threadTs);
  return {
    threadTs,
    messages,
    run,
    calls: (methods) => slack.calls.filter(({ method, args }) => methods.test(method) && isHere(args)),
    fail: (method, fault, more) => slack.inject({ method, fault, when: isHere, ...more }),
    shows: (text) => waitFor(() => messages().find((message) => message.text.includes(text))),
    /** The texts in the thread, once the run has stopped and the outbox has no more to do for it. */
    async atRest() {
      await waitFor(async () => !['queued', 'running'].includes((await run()).status));
      const { runId } = await run();
      const open = `select 1 from parts where data->>'runId' = $1 and status in ('waiting', 'sending', 'checking')
        union all select 1 from previews where data->>'runId' = $1`;
      const requested = (await onedoor.events('delivery.requested')).filter((event) => event.runId === runId);
      const accepted = () =>
        onedoor.query('select 1 from parts where key = any($1)', [
          requested.map(({ deliveryId }) => `${deliveryId}.0`),
        ]);
      await waitFor(
        async () => (await accepted()).length === requested.length && (await onedoor.query(open, [runId])).length === 0,
      );
      expect(messages().filter((message) => !isFinished(message) || message.streaming_state === 'in_progress')).toEqual(
        [],
      );
      return messages().map(({ text }) => text);
    },
  };
}

/** The agent does nothing until `next` is called. */
async function begin(where) {
  const { text, next } = puppet.script();
  return { ...watch(await onedoor.mention(text, where)), next };
}

const methodsOf = (calls) => calls.map(({ method }) => method);
const wordsOf = (texts) => texts.join(' ').split(/\s+/);

test('a fast answer costs one call, and nothing about a preview is recorded, even if it was streamed', async () => {
  const thread = watch(await onedoor.mention('quick hello'));
  expect(await thread.atRest()).toEqual(['Hello!']);
  expect(methodsOf(thread.calls(/./))).toEqual(['chat.postMessage']);
  const { runId } = await thread.run();
  expect((await onedoor.events('preview.requested')).filter((event) => event.runId === runId)).toEqual([]);
});

test('with faults of every kind, each thread ends with its whole answer, once', async () => {
  const lost = { kind: 'accept-and-drop' };
  const refusal = (error) => ({ kind: 'error', error });
  const cases = {
    'the response to the start is lost': { 'chat.startStream': lost },
    'the start never arrives': { 'chat.startStream': { kind: 'drop' } },
    'the response to an append is lost': { 'chat.appendStream': lost },
    'an append lands late': { 'chat.appendStream': { kind: 'delay', ms: 1500 } },
    'the response to the stop is lost': { 'chat.stopStream': lost },
    'the stop never arrives': { 'chat.stopStream': { kind: 'drop' } },
    'streaming is refused': { 'chat.startStream': refusal('missing_recipient_team_id') },
    'the response to a plain preview is lost': {
      'chat.startStream': refusal('unknown_method'),
      'chat.postMessage': lost,
    },
    'an edit lands late': { 'chat.startStream': refusal('unknown_method'), 'chat.update': { kind: 'delay', ms: 1500 } },
    'no preview can be posted': {
      'chat.startStream': refusal('unknown_method'),
      'chat.postMessage': refusal('invalid_blocks'),
    },
  };
  const outcomes = Object.entries(cases).map(async ([name, faults]) => {
    const thread = await begin();
    for (const [method, fault] of Object.entries(faults)) thread.fail(method, fault);
    const struck = (methods) => waitFor(() => thread.calls(methods).length > 0);
    thread.next('One, ');
    await struck(/startStream/);
    if (faults['chat.appendStream'] || faults['chat.update']) {
      await thread.shows('One,');
      thread.next('two, ');
      await struck(/appendStream|update/);
    } else thread.next('two, ');
    thread.next('three.', END);
    const texts = await thread.atRest();
    await waitFor(() => thread.calls(/./).every(({ outcome }) => outcome !== 'pending'));
    return [
      name,
      {
        texts,
        after: thread.messages().map(({ text }) => text),
        faults: thread.calls(/./).filter(({ fault }) => fault).length,
      },
    ];
  });
  const texts = ['One, two, three.'];
  expect(Object.fromEntries(await Promise.all(outcomes))).toEqual(
    Object.fromEntries(
      Object.entries(cases).map(([name, faults]) => [
        name,
        { texts, after: texts, faults: Object.keys(faults).length },
      ]),
    ),
  );
});

describe.concurrent('side by side', () => {
  test('a slow run shows a status, then its words as they come, and the stream becomes the answer', async () => {
    const thread = await begin();
    await waitFor(() => thread.calls(/setStatus/)[0]);
    thread.next('Once ');
    const { ts } = await thread.shows('Once');
    thread.next('upon ');
    await thread.shows('Once upon');
    thread.next('a time.', END);
    expect(await thread.atRest()).toEqual(['Once upon a time.']);
    expect(thread.messages()).toMatchObject([{ ts, username: 'echo' }]);
    expect(new Set(methodsOf(thread.calls(WRITING)))).toEqual(
      new Set(['chat.startStream', 'chat.appendStream', 'chat.stopStream']),
    );
    expect(thread.calls(/startStream/)).toMatchObject([
      { args: { recipient_user_id: 'UANN', recipient_team_id: 'T1' } },
    ]);
    await waitFor(() => thread.calls(/setStatus/).at(-1).args.status === '');
  });

  test('an answer that ends while its preview is still being opened is one message', async () => {
    const thread = await begin();
    thread.fail('chat.startStream', { kind: 'delay', ms: 1000 });
    thread.next('Hello!');
    await waitFor(() => thread.calls(/startStream/)[0]);
    thread.next(END);
    expect(await thread.atRest()).toEqual(['Hello!']);
  });

  test('a direct message has no thread to stream in, so its preview is edited', async () => {
    const { text, next } = puppet.script('Dear ');
    await onedoor.say(text, { channel: 'D1' });
    const { ts } = await waitFor(() => slack.replies('D1').find((message) => message.text === 'Dear\n\n…'));
    next('Ann', END);
    expect(await onedoor.replies(undefined, 1, 'D1')).toEqual(['Dear Ann']);
    expect(slack.replies('D1')).toMatchObject([{ ts }]);
  });

  test('what may be NO_REPLY is never shown, and what only starts like it is', async () => {
    const [silent, control] = [await begin(), await begin()];
    for (const thread of [silent, control]) thread.next('NO');
    await waitFor(() => silent.calls(/setStatus/)[0] && control.calls(/setStatus/)[0]);
    silent.next('_REPLY');
    control.next('TE: disk is full');
    await control.shows('NOTE');
    for (const thread of [silent, control]) thread.next(END);
    expect([await silent.atRest(), await control.atRest()]).toEqual([[], ['NOTE: disk is full']]);
    expect(silent.calls(WRITING)).toEqual([]);
  });

  test('a last line of NO_REPLY is dropped from an answer that is already showing', async () => {
    const thread = await begin();
    thread.next('All is ');
    await thread.shows('All is');
    thread.next('well.\nNO_REPLY', END);
    expect(await thread.atRest()).toEqual(['All is well.']);
  });

  test('a broadcast or a secret that is cut across pieces is in no call', async () => {
    await onedoor.cli(['secrets', 'set', 'KEY', '--owner', ANN], { input: SECRET });
    const thread = await begin();
    thread.next('> Done <!chan');
    await thread.shows('Done');
    thread.next('nel> <!here> and <');
    await thread.shows('and');
    thread.next('!everyone> with ', { secret: 'KEY', slice: [0, 12] });
    await thread.shows('with');
    thread.next({ secret: 'KEY', slice: [12] }, ' @he');
    await thread.shows('[redacted]');
    thread.next('re', END);
    const [text] = await thread.atRest();
    expect(text.replaceAll('\u2060', '')).toBe('> Done @channel @here and @everyone with [redacted] @here');
    expect(JSON.stringify(thread.calls(WRITING))).not.toMatch(/<!|@(channel|here|everyone)|a-secret/);
    expect(thread.calls(/update/)).toEqual([]);
  });

  test('a long streamed answer ends in parts that each fit, with balanced fences', async () => {
    const lines = (what, count) =>
      Array.from({ length: count }, (_, index) => `${what} ${index}`.padEnd(49, '.')).join('\n');
    const answer = `${lines('Before', 180)}\n\`\`\`js\n${lines('code', 80)}\n\`\`\`\n${lines('After', 40)}`;
    const thread = await begin();
    thread.next(answer.slice(0, 5000));
    const { ts } = await thread.shows('Before 90');
    thread.next(answer.slice(5000), END);
    const texts = await thread.atRest();
    expect([texts.length, thread.messages()[0].ts]).toEqual([2, ts]);
    expect(texts.map((text) => [text.length <= 12_000, (text.match(/```/g)?.length ?? 0) % 2])).toEqual([
      [true, 0],
      [true, 0],
    ]);
    const unfenced = (words) => words.filter((word) => !word.startsWith('```'));
    expect(unfenced(wordsOf(texts))).toEqual(unfenced(wordsOf([answer])));
  });

  test.each([
    ['fails', (thread) => thread.next({ fail: 'It broke' }), 'I could not finish this. It broke'],
    [
      'is cancelled',
      async (thread) => onedoor.api('POST', `/runs/${(await thread.run()).runId}/cancel`),
      'This was cancelled.',
    ],
  ])('no half answer is left when the run %s', async (_, stop, notice) => {
    const thread = await begin();
    thread.next('Half an ');
    await thread.shows('Half an');
    await stop(thread);
    expect(await thread.atRest()).toEqual([notice]);
  });

  test('a preview gives way to a card, which shows its outcome, and the run streams again', async () => {
    const thread = await begin();
    thread.next('Let me ask. ');
    await thread.shows('Let me ask.');
    thread.next({ approve: 'refund' });
    expect(await thread.atRest()).toEqual([expect.stringContaining('refund')]);
    const [card] = thread.messages();
    const [approvalId] = (await thread.run()).pendingApprovals;
    expect(card.blocks.at(-1).elements).toMatchObject([
      { action_id: 'onedoor.approve', value: approvalId },
      { action_id: 'onedoor.deny', value: approvalId },
    ]);

    await decide(onedoor, { approval_id: approvalId });
    await thread.shows('Let me ask.');
    thread.next('Done.', END);
    expect((await thread.atRest()).slice(1)).toEqual(['Let me ask. Done.']);
    expect(card.blocks).toMatchObject([
      { type: 'markdown' },
      { type: 'context', elements: [{ text: `Approved by ${ANN}.` }] },
    ]);
    expect(thread.calls(/startStream/).map(({ args }) => [args.recipient_team_id, args.recipient_user_id])).toEqual([
      ['T1', 'UANN'],
      ['T1', 'UANN'],
    ]);
  });

  test('an answer whose preview somebody deleted is posted afresh', async () => {
    const thread = await begin();
    thread.next('Still ');
    slack.deleteMessage('C1', (await thread.shows('Still')).ts);
    thread.next('here.', END);
    expect(await thread.atRest()).toEqual(['Still here.']);
  });

  test('a run that overheard its message shows nothing until it has an answer', async () => {
    const { text, next } = puppet.script('Pardon me, ');
    const overheard = watch(await onedoor.say(text));
    await waitFor(async () => (await overheard.run()).status === 'running');
    const later = await begin();
    await waitFor(() => later.calls(/setStatus/)[0]);
    later.next('Control', END);
    next('but no.', END);
    expect(await overheard.atRest()).toEqual(['Pardon me, but no.']);
    expect(methodsOf(overheard.calls(/./).filter(({ method }) => !method.startsWith('conversations')))).toEqual([
      'chat.postMessage',
    ]);
  });

  test("a model's tools show as they run, and what it said before them is not in the answer", async () => {
    const held = gate();
    const asking = { text: 'Let me look.', ...call('look', { what: 'stock', slow: true }) };
    model.script = inRounds(asking, { text: 'We have 3.', hold: held.opened });
    const thread = watch(await onedoor.mention('atlas how many?'));
    const tasks = () => Object.values(thread.messages()[0].tasks);
    expect(await waitFor(tasks)).toEqual([{ title: 'look', status: 'in_progress' }]);
    await onedoor.write(`open-${(await thread.run()).runId}`, '');
    await thread.shows('We have 3.');
    expect(tasks()).toEqual([{ title: 'look', status: 'complete' }]);
    held.open();
    expect(await thread.atRest()).toEqual(['We have 3.']);
  });

  test('artifacts are uploaded once, in order, whichever response is lost; a refused one keeps its link', async () => {
    const thread = await begin();
    const isFor = (name) => (args) => (args.filename ?? args.files).includes(name);
    thread.fail('files.completeUploadExternal', { kind: 'accept-and-drop' }, { when: isFor('a.csv') });
    thread.fail('files.completeUploadExternal', { kind: 'drop' }, { when: isFor('c.csv') });
    thread.fail('files.getUploadURLExternal', { kind: 'error', error: 'missing_scope' }, { when: isFor('b.csv') });
    thread.fail('upload', { kind: 'status', status: 503 }, { when: undefined });
    thread.next(
      ...['a', 'b', 'c'].map((name) => ({ file: { name: `${name}.csv`, data: `${name},é` } })),
      'Attached',
      END,
    );
    const [text] = await thread.atRest();
    const uploads = slack.uploads('C1', thread.threadTs).map(({ name, bytes }) => [name, bytes.toString()]);
    expect(uploads).toEqual([
      ['a.csv', 'a,é'],
      ['c.csv', 'c,é'],
    ]);
    expect(await (await fetch(/\[b\.csv\]\((.*)\)/.exec(text)[1])).text()).toBe('b,é');
  });
});

test('a stream that Slack has ended goes on as edits', async () => {
  const thread = await begin();
  thread.next('part one ');
  await thread.shows('part one');
  slack.switches.streamLifetimeMs = 0;
  thread.next('part two');
  await thread.shows('part two');
  thread.next(END);
  expect(await thread.atRest()).toEqual(['part one part two']);
  expect(thread.calls(/appendStream/)).toMatchObject([{ outcome: 'message_not_in_streaming_state' }]);
  expect((await thread.run()).status).toBe('completed');
});

test("where Slack's unconfirmed behaviour is the other way, nothing is doubled or left half said", async () => {
  const otherWay = { readsShowStreamingState: false, deletesCustomNamePosts: false, repeatedUploadSharesAgain: false };
  Object.assign(slack.switches, otherWay, { streamLimitBytes: 20 });
  const [lost, failing] = [await begin(), await begin()];
  lost.fail('chat.startStream', { kind: 'accept-and-drop' });
  lost.fail('files.completeUploadExternal', { kind: 'accept-and-drop' });
  for (const thread of [lost, failing]) thread.next('Half an ');
  await Promise.all([lost.shows('Half an'), failing.shows('Half an')]);
  lost.next('answer.', { file: { name: 'a.txt', data: 'a' } }, END);
  failing.next('answer that is too long');
  await failing.shows('too long');
  failing.next({ fail: 'It broke' });
  expect(await lost.atRest()).toEqual([expect.stringMatching(/^Half an answer\.\n\n- \[a\.txt\]/)]);
  expect(slack.uploads('C1', lost.threadTs)).toHaveLength(1);
  expect(await failing.atRest()).toEqual(['_This reply was withdrawn._', 'I could not finish this. It broke']);
});

test('a rate-limited last edit is tried again when Slack says, and previews wait for it', async () => {
  const [soft, hard, other] = [await begin(), await begin(), await begin()];
  soft.fail('chat.startStream', { kind: 'error', error: 'unknown_method' });
  for (const thread of [soft, hard]) thread.next('Nearly ');
  await Promise.all([soft.shows('Nearly'), hard.shows('Nearly')]);
  soft.fail('chat.update', { kind: 'error', error: 'ratelimited' });
  hard.fail('chat.stopStream', { kind: 'status', status: 429, retryAfterSeconds: 2 });
  for (const thread of [soft, hard]) thread.next({ say: 'there.', ...END });
  await waitFor(async () =>
    (await onedoor.rows('parts')).some(({ to, untilMs }) => to.thread === hard.threadTs && untilMs),
  );
  other.next('Later');

  expect([await soft.atRest(), await hard.atRest()]).toEqual([['Nearly there.'], ['Nearly there.']]);
  const [refused, accepted] = hard.calls(/stopStream/);
  expect(accepted.atMs - refused.atMs).toBeGreaterThanOrEqual(2000);
  await other.shows('Later');
  expect(other.calls(WRITING)[0].atMs - refused.atMs).toBeGreaterThanOrEqual(2000);
  other.next(END);
  await other.atRest();
});
