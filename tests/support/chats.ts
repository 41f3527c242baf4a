import { waitFor } from '@onedoor/testing/wait-for';
import { DM, SPACE, textOf } from './gchat.ts';
import { ANN, BOB, isFinished } from './onedoor.ts';
import { click } from './slack-controls.ts';

// What a person does and sees in a chat, in the same words for each platform. `where` may name a `thread`, say
// `direct`, or bring a `file`. A post is `{ text, author, isPrivate, hasButtons, raw }`.

export function slackChat(onedoor) {
  const { slack } = onedoor;
  const USERS = { [ANN]: 'UANN', [BOB]: 'UBOB' };
  const channelOf = ({ direct }) => (direct ? 'D1' : 'C1');
  const chat = {
    say: (text, where = {}) =>
      onedoor
        .say(text.replace('@Onedoor', `<@${slack.botUserId}>`).replace('@Bob', '<@UBOB>'), {
          ...{ channel: channelOf(where), user: USERS[where.by ?? ANN], threadTs: where.thread },
          files: where.file && [{ name: where.file.name, mimetype: where.file.type, bytes: where.file.data }],
        })
        .then((ts) => where.thread ?? ts),
    posts: (where) =>
      slack
        .replies(channelOf(where), where.thread)
        .filter(isFinished)
        .map((raw) => ({
          raw,
          text: raw.text,
          author: raw.username,
          hasButtons: JSON.stringify(raw).includes('"button"'),
        })),
    showing: ({ thread }) => slack.replies('C1', thread).map(({ text }) => text),
    click: ({ raw }, label, by) => click(onedoor, raw, USERS[by], label.toLowerCase()),
    failNextPost: (kind) => slack.inject({ method: 'chat.postMessage', fault: { kind } }),
    limitNextPost: () =>
      slack.inject({ method: 'chat.postMessage', fault: { kind: 'status', status: 429, retryAfterSeconds: 1 } }),
  };
  return withWaiting(chat);
}

export function googleChat({ gchat }) {
  const spaceOf = ({ direct }) => (direct ? DM : SPACE);
  const visible = (where) => gchat.replies(spaceOf(where), where.thread).filter((one) => !one.privateMessageViewer);
  return withWaiting({
    say: (text, where = {}) =>
      gchat.say(text, {
        space: spaceOf(where),
        user: where.by ?? ANN,
        thread: where.thread,
        files: where.file && [where.file],
      }),
    posts: (where) =>
      visible(where).map((raw) => ({
        ...{ raw, text: textOf(raw), author: /^\*\*(.+)\*\*\n/.exec(raw.text)?.[1] },
        hasButtons: JSON.stringify(raw).includes('"action"'),
      })),
    showing: (where) => visible(where).map(textOf),
    click: ({ raw }, label, by) => gchat.actions.click(raw, label, by),
    failNextPost: (kind) => gchat.api.inject({ method: 'messages.create', fault: { kind } }),
    limitNextPost: () => gchat.api.inject({ method: 'messages.create', fault: { kind: 'status', status: 429 } }),
  });
}

function withWaiting(chat) {
  return {
    ...chat,
    texts: (where) => chat.posts(where).map(({ text }) => text),
    untilPosts: (where, count = 1) => waitFor(() => chat.posts(where).length >= count && chat.posts(where)),
  };
}
