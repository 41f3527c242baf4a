import { waitFor } from '@onedoor/testing/wait-for';
import { ANN } from './onedoor.ts';

/** What the tests of rooms do, as an application with a key for these types. */
export function asApplication(getOnedoor, types) {
  const as = ['--app', 'shop', '--types', types];
  const api = (method, path, body) => getOnedoor().api(method, path, body, { as });
  const roomOf = async (id) => (await api('GET', `/agents/${id}`)).body.rooms[0];
  const roomWhen = (id, state) => waitFor(async () => ((await roomOf(id))?.state === state ? roomOf(id) : undefined));
  const birth = (id, type, more) => api('PUT', `/agents/${id}`, { type, owner: ANN, ...more });
  return {
    as,
    api,
    birth,
    roomOf,
    roomWhen,
    /** Creates an agent, and gives its channel once it has introduced itself there. */
    async settledIn(id, type, more) {
      await birth(id, type, more);
      const room = await roomWhen(id, 'ready');
      await getOnedoor().replies(undefined, 1, room.id);
      return getOnedoor()
        .slack.channels()
        .find((channel) => channel.id === room.id);
    },
  };
}
