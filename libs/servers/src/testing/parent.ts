// Stands in for `onedoor up`, so that tests have a parent to kill. Arguments: the data folder, then servers' names.
import { lockDataDir, startNats, startPostgres } from '../index.ts';

const [dataDir = '', ...names] = process.argv.slice(2);
await lockDataDir(dataDir);
const servers = await Promise.all(
  names.map((name) => (name === 'NATS' ? startNats : startPostgres)({ dataDir, say: console.error })),
);
process.on('SIGINT', () => process.send?.('interrupted'));
process.on('message', () => process.exit());
process.send?.(servers.map(({ url, pid }) => ({ url, pid })));
