import { Pool } from 'undici';
import { IN_FLIGHT, type Turn } from '../load.ts';
import { post } from '../post.ts';
import type { Scope } from '../scope.ts';
import { nextEcho } from '../slack/driver.ts';
import { APP, type GchatStandIn, PROJECT_NUMBER, SPACE } from './stand-in.ts';

const PEOPLE = 20;
const PATH = '/gchat/events';

/** An add-on's mention in a new thread, with the fields that Google sends, timed to its reply. */
export function createGchatTurn(url: string, { googleKey, replies }: GchatStandIn, scope: Scope): Turn {
  const pool = new Pool(url, { connections: IN_FLIGHT });
  scope.defer(() => pool.destroy());
  // Signing is Google's cost, so it is done once. Onedoor checks the signature of every request.
  const token = googleKey.sign({
    ...{ iss: 'https://accounts.google.com', aud: url + PATH, exp: Math.floor(Date.now() / 1000) + 3600 },
    ...{ email: `service-${PROJECT_NUMBER}@gcp-sa-gsuiteaddons.iam.gserviceaccount.com`, email_verified: true },
  });
  const headers = { 'content-type': 'application/json', authorization: `Bearer ${token}` };
  const space = { name: SPACE, type: 'ROOM', displayName: 'General', spaceType: 'SPACE' };
  const annotations = [{ type: 'USER_MENTION', startIndex: 0, length: 8, userMention: { user: APP, type: 'MENTION' } }];
  let mentions = 0;

  return async () => {
    const { text, answer } = nextEcho();
    const [id, person, eventTime] = [`T${++mentions}`, mentions % PEOPLE, new Date().toISOString()];
    const user = { name: `users/${person}`, displayName: `P${person}`, email: `p${person}@example.com`, type: 'HUMAN' };
    const thread = { name: `${SPACE}/threads/${id}` };
    const message = {
      name: `${SPACE}/messages/${id}.${id}`,
      sender: user,
      createTime: eventTime,
      text: `@Onedoor ${text}`,
      argumentText: ` ${text}`,
      annotations,
      thread,
      space,
    };
    const body = {
      commonEventObject: { hostApp: 'CHAT' },
      chat: { user, eventTime, messagePayload: { space, message } },
    };
    const startMs = performance.now();
    const replied = replies.expect(thread.name, answer);
    await post(pool, PATH, headers, JSON.stringify(body));
    return (await replied) - startMs;
  };
}
