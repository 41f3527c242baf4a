import { reportOnRoom } from '@onedoor/contracts';
import { type ClientOptions, OPERATOR, withClient } from '../client.ts';
import { printTable, remark } from '../output.ts';

export function listRooms(options: ClientOptions): Promise<void> {
  return withClient(options, async ({ db }) => {
    const rooms = await db.selectFrom('rooms').select('data').orderBy('key').execute();
    const rows = rooms.flatMap(({ data: row }) => {
      const { state, problem = '' } = reportOnRoom(row);
      return state === 'none'
        ? []
        : [[row.agentId, row.platform, row.name ? `#${row.name}` : '', row.room ?? '', state, problem]];
    });
    printTable(
      ['AGENT', 'PLATFORM', 'ROOM', 'ID', 'STATE', 'PROBLEM'],
      rows,
      'There are no rooms. They are made once a platform is connected.',
    );
  });
}

export function requestRoom(agentId: string, existing: string | undefined, options: ClientOptions): Promise<void> {
  return withClient(options, async ({ submit }) => {
    await submit('coordinator', { type: 'room.request', caller: OPERATOR, agentId, existing });
    remark('Asked for. "onedoor rooms list" shows how it goes.');
  });
}
