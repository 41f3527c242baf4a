import { listJoinedRooms, openDatabase } from '@onedoor/db';
import { waitFor } from '@onedoor/testing/wait-for';
import { expect, test } from 'vitest';
import { shareOnedoor } from './support/onedoor.ts';

const shared = shareOnedoor({ config: { catchUp: true }, start: false });

const surveyed = () => waitFor(async () => (await shared.current.rows('presences')).every((row) => !row.survey));
async function joinedRooms() {
  const db = openDatabase(shared.current.stores.databaseUrl);
  const rooms = await listJoinedRooms(db, 'slack').finally(() => db.destroy());
  return rooms.map(({ room, name }) => `${room} ${name}`);
}
/** Slack sends no events meanwhile, so whatever is answered was read back. */
async function unheard(work) {
  const { slack } = shared.current;
  const { eventsUrl } = slack;
  slack.eventsUrl = undefined;
  await work((text, where) => slack.say({ channel: 'C1', user: 'UANN', text, ...where }).ts);
  slack.eventsUrl = eventsUrl;
}

test('what was missed is answered once, busy rooms first, and nothing from before the first start', async () => {
  const onedoor = shared.current;
  const { slack, mention, replies } = onedoor;
  slack.addChannel({ id: 'C2', name: 'busy' });
  slack.addChannel({ id: 'C3', name: 'partners', shared: true });
  slack.addUser({ id: 'UOUT', name: 'Out', teamId: 'T9' });
  const at = {};
  await unheard((say) => {
    at.early = say('<@UBOT> before the first start');
    at.chatter = say('people talk');
  });
  await onedoor.up();
  at.old = await mention('old', { channel: 'C2' });
  await replies(at.old, 1, 'C2');
  await surveyed();

  await onedoor.process.stop('SIGKILL');
  await unheard((say) => {
    at.fresh = say('<@UBOT> first');
    say('second', { threadTs: at.fresh });
    say('<@UBOT> in your thread', { threadTs: at.chatter });
    say('direct', { channel: 'D1' });
    at.outsider = say('<@UBOT> let me in', { channel: 'C3', user: 'UOUT' });
    say('follow-up', { channel: 'C2', threadTs: at.old });
    at.buried = say('<@UBOT> on the second page', { channel: 'C2' });
    for (let count = 0; count < 210; count++) say('noise', { channel: 'C2', user: 'UBOB' });
  });
  slack.inject({ method: 'conversations.history', fault: { kind: 'status', status: 429, retryAfterSeconds: 1 } });
  slack.inject({ method: 'conversations.replies', fault: { kind: 'status', status: 500 } });
  slack.calls.length = 0;
  await onedoor.up();
  await replies(undefined, 1, 'D1');
  await surveyed();
  await onedoor.settle();

  expect(slack.calls.find(({ method }) => method === 'conversations.history').args.channel).toBe('C2');
  expect(await replies(at.fresh)).toEqual(['You said: first', 'You said: second']);
  expect(await replies(at.chatter)).toEqual([expect.stringContaining('in your thread')]);
  expect(await replies(at.old, 2, 'C2')).toEqual(['You said: old', 'You said: follow-up']);
  expect(await replies(at.buried, 1, 'C2')).toEqual(['You said: on the second page']);
  expect(await replies(undefined, 1, 'D1')).toEqual(['You said: direct']);
  expect([slack.replies('C1', at.early), slack.replies('C3', at.outsider)]).toEqual([[], []]);
  expect(slack.ephemerals).toMatchObject([{ user: 'UOUT' }]);
});

test('the list of joined rooms follows invitations, names, archives and new ids', async () => {
  const { slack } = shared.current;
  expect(await joinedRooms()).toEqual(['C2 busy', 'C1 general', 'C3 partners']);
  slack.addChannel({ id: 'C4', name: 'support', member: false });
  slack.addChannel({ id: 'C5', name: 'elsewhere', member: false });
  await slack.inviteBot('C4').settled;
  await waitFor(async () => (await joinedRooms()).includes('C4 support'));
  await slack.renameChannel('C5', 'still-elsewhere').settled;
  await slack.renameChannel('C2', 'calm').settled;
  await slack.archiveChannel('C3').settled;
  await slack.changeChannelId('C4', 'C44').settled;
  await expect.poll(joinedRooms, { timeout: 20_000 }).toEqual(['C2 calm', 'C1 general', 'C44 support']);
});

test('a catch-up reads no further back than its limit, and learns of rooms that changed meanwhile', async () => {
  const onedoor = shared.current;
  const { slack } = onedoor;
  await onedoor.process.stop();
  await onedoor.configure({ catchUp: { maxAge: '1ms' } });
  let stale;
  await unheard((say) => {
    stale = say('<@UBOT> too long ago');
    slack.inviteBot('C5');
    slack.archiveChannel('C44');
    slack.renameChannel('C2', 'quiet');
  });
  await onedoor.up();
  await expect.poll(joinedRooms, { timeout: 20_000 }).toEqual(['C1 general', 'C2 quiet', 'C5 still-elsewhere']);
  await surveyed();
  await onedoor.settle();
  expect(slack.replies('C1', stale)).toEqual([]);
});

test('a reply whose thread lost its parent is posted once, even when the response to it is lost', async () => {
  const { slack, mention, say, replies, settle } = shared.current;
  const kept = await mention('has a reply');
  await replies(kept);
  await slack.deleteMessage('C1', kept).settled;
  await say('still here?', { threadTs: kept });
  expect(await replies(kept, 2)).toEqual(['You said: has a reply', 'You said: still here?']);

  // With no replies the parent leaves no tombstone, and Slack puts the answer in the channel.
  const when = ({ thread_ts: parent }) => slack.deleteMessage('C1', parent);
  slack.inject({ method: 'chat.postMessage', when, fault: { kind: 'accept-and-drop' } });
  await mention('soon deleted');
  await settle();
  expect(await replies(undefined)).toEqual(['You said: soon deleted']);
});
