export { compact } from './compact.ts';
export { exportArchive, unreadCommands } from './export.ts';
export { checkArchive, importArchive } from './import.ts';
export { type ErasureScope, readLedger, writeLedger } from './ledger.ts';
export { lastSequence, readLog, writerOf } from './read-through.ts';
export { type Rebuild, rebuild, verify } from './rebuild.ts';
export { addressOf, type Stretch, Strikes } from './strikes.ts';
