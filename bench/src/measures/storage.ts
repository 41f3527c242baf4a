import type { Measure } from '../bench.ts';
import { IN_FLIGHT, keepInFlight, times } from '../load.ts';
import { logBytes, queryNumber } from '../systems/stores.ts';

/** On empty data, where Postgres has no freed space to hide growth in. Its write-ahead log is reused, and not counted. */
export const storage: Measure = async (bench) => {
  const turns = bench.quick ? 500 : 3000;
  const onedoor = await bench.freshOnedoor('storage');
  const sizes = (): Promise<[number, number]> =>
    Promise.all([logBytes(onedoor), queryNumber(onedoor, 'select pg_database_size(current_database())')]);

  const [logBefore, databaseBefore] = await sizes();
  await keepInFlight(onedoor.slack.turn, IN_FLIGHT, times(turns));
  // A delivery is recorded after its reply has arrived. By the end of one more turn, the others' records are in.
  await onedoor.slack.turn();
  const [log, database] = await sizes();
  await onedoor.stop();
  return [
    { what: 'Stored per Slack turn: the log', samples: [(log - logBefore) / (turns + 1)], unit: 'bytes' },
    { what: 'Stored per Slack turn: Postgres', samples: [(database - databaseBefore) / (turns + 1)], unit: 'bytes' },
  ];
};
