import { THE_OTHER_WAY } from '@onedoor/testing/gchat/switches';
import { waitFor } from '@onedoor/testing/wait-for';
import { describe, expect, test } from 'vitest';
import { googleChat, slackChat } from './support/chats.ts';
import { SPACE, shareWithGchat } from './support/gchat.ts';
import { ANN, BOB } from './support/onedoor.ts';

// What every platform must do. A new one adds a driver to support/chats.ts, and a line here.

const LONG = Array.from({ length: 600 }, (_, line) => `Line ${line}: ${'größer 🙂 '.repeat(4)}end.`).join('\n\n');
const AGENT = `import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
export default async function* (turn) {
  const { text, history, sender, attachments } = turn;
  if (text === 'long') yield ${JSON.stringify(LONG)};
  else if (text === 'shout') yield 'Done <!channel> <!here> <!everyone> <users/all>\\n\\n> noted';
  else if (text === 'refund') yield (await turn.approve('refund', { amount: 5 })) ? 'Refunded.' : 'Not refunded.';
  else if (text === 'who') yield sender.email;
  else if (text.startsWith('slowly')) {
    yield 'First half, <users/';
    yield 'all> and';
    while (!existsSync(new URL(text, import.meta.url))) await sleep(20);
    yield ' second half.';
  } else yield [text, 'after', history.length / 2, ...attachments.map(({ name, bytes }) => name + '=' + Buffer.from(bytes))].join(' ');
}`;
const OPTIONS = {
  files: { 'atlas.mjs': AGENT },
  config: {
    agents: { atlas: { name: 'Atlas', owner: ANN, module: './atlas.mjs' } },
    automations: {
      digest: {
        agent: 'atlas',
        cron: '0 9 1 1 *',
        task: 'digest',
        to: [{ slack: '#general' }, { gchat: '#general' }],
        enabled: true,
      },
    },
  },
};

function keepsTheContract(shared, driver) {
  test("a mention is answered in its thread under the agent's name, and so are follow-ups that are not for someone else", async () => {
    const chat = driver(shared.current);
    const thread = await chat.say('@Onedoor one');
    await chat.untilPosts({ thread });
    await chat.say('two', { thread });
    await chat.say('@Bob what do you think?', { thread });
    await chat.say('@Onedoor who', { thread });
    const unaddressed = await chat.say('lunch?');
    await chat.say('in private', { direct: true });
    await shared.current.settle();
    expect(chat.posts({ thread }).map(({ author, text }) => [author, text])).toEqual([
      ['Atlas', 'one after 0'],
      ['Atlas', 'two after 1'],
      ['Atlas', ANN],
    ]);
    expect(chat.texts({ thread: unaddressed })).toEqual([]);
    expect(chat.texts({ direct: true })).toEqual(['in private after 0']);
  });

  test('a file reaches the agent, a long answer comes whole, and no answer pings the room', async () => {
    const chat = driver(shared.current);
    const withFile = await chat.say('@Onedoor read', {
      file: { name: 'a.txt', type: 'text/plain', data: Buffer.from('abc') },
    });
    const [long, shout] = [await chat.say('@Onedoor long'), await chat.say('@Onedoor shout')];
    await shared.current.settle();
    expect(chat.texts({ thread: withFile })).toEqual(['read after 0 a.txt=abc']);
    expect(chat.texts({ thread: long }).length).toBeGreaterThan(1);
    expect(chat.texts({ thread: long }).join('')).toBe(LONG);
    expect(chat.texts({ thread: shout })).toEqual([
      'Done @\u2060channel @\u2060here @\u2060everyone @\u2060all\n\n> noted',
    ]);
  });

  test('a reply comes once, whether its post was lost, its acknowledgement was, or it was told to wait', async () => {
    const chat = driver(shared.current);
    for (const kind of ['accept-and-drop', 'accept-and-500', 'drop']) chat.failNextPost(kind);
    chat.limitNextPost();
    const threads = await Promise.all([0, 1, 2, 3].map((number) => chat.say(`@Onedoor ${number}`)));
    await shared.current.settle();
    expect(threads.map((thread) => chat.texts({ thread }))).toEqual(
      [0, 1, 2, 3].map((number) => [`${number} after 0`]),
    );
  });

  test('a slow answer shows as it is written, and ends as one message', async () => {
    const chat = driver(shared.current);
    const gate = `slowly-${crypto.randomUUID()}`;
    const thread = await chat.say(`@Onedoor ${gate}`);
    await waitFor(() => chat.showing({ thread })[0]?.includes('First half'));
    expect(chat.showing({ thread })[0]).not.toContain('<users/');
    await shared.current.write(gate, '');
    await shared.current.settle();
    expect(chat.showing({ thread })).toEqual(['First half, @\u2060all and second half.']);
  });

  test('only an approver can press a card, which then shows the outcome', async () => {
    const chat = driver(shared.current);
    const thread = await chat.say('@Onedoor refund');
    const [card] = await chat.untilPosts({ thread });
    expect(card.hasButtons).toBe(true);
    await chat.click(card, 'Deny', BOB);
    await chat.click(card, 'Approve', ANN);
    await waitFor(() => chat.posts({ thread }).length === 2 && !chat.posts({ thread })[0].hasButtons);
    expect(chat.texts({ thread })[1]).toBe('Refunded.');
    expect(JSON.stringify(chat.posts({ thread })[0].raw)).toMatch(/Approved/);
  });
}

describe('with both platforms', () => {
  const shared = shareWithGchat({}, OPTIONS);
  describe('Slack', () => keepsTheContract(shared, slackChat));
  describe('Google Chat, as an add-on over HTTP', () => keepsTheContract(shared, googleChat));

  test('one agent serves a thread on each at once, and one automation posts to both', async () => {
    const onedoor = shared.current;
    const chats = [slackChat(onedoor), googleChat(onedoor)];
    const threads = await Promise.all(chats.map((chat) => chat.say('@Onedoor slowly-both')));
    await waitFor(() => chats.every((chat, index) => chat.showing({ thread: threads[index] }).length === 1));
    await onedoor.write('slowly-both', '');
    await Promise.all(chats.map((chat, index) => chat.say('again', { thread: threads[index] })));

    expect((await onedoor.cli(['automations', 'run', 'digest'])).code).toBe(0);
    for (const chat of chats)
      expect((await chat.untilPosts({})).map(({ text }) => text)).toEqual([expect.stringContaining('digest')]);
    await onedoor.settle();
    for (const [index, chat] of chats.entries())
      expect(chat.texts({ thread: threads[index] })).toEqual([expect.stringMatching(/second half.$/), 'again after 1']);

    const { query, body } = onedoor.gchat
      .callsTo('messages.create')
      .findLast((call) => call.body.text.includes('digest'));
    expect([query.messageReplyOption, body.thread]).toEqual([undefined, undefined]);
    const thread = onedoor.gchat.replies(SPACE)[0].thread.name;
    await chats[1].say('and then?', { thread });
    expect((await chats[1].untilPosts({ thread }))[0].text).toContain('and then?');
  });
});

describe('Google Chat, as a classic app over Pub/Sub, with all that is unconfirmed the other way', () => {
  keepsTheContract(shareWithGchat({ ...THE_OTHER_WAY, format: 'classic', connection: 'pubsub' }, OPTIONS), googleChat);
});
