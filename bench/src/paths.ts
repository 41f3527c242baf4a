import { fileURLToPath } from 'node:url';

export const BENCH_DIR = fileURLToPath(new URL('..', import.meta.url));
export const CLI = fileURLToPath(new URL('../../dist/onedoor.js', import.meta.url));
/** Not the system's temporary folder, which is often in memory, where a sync costs nothing. */
export const DATA_DIR = fileURLToPath(new URL('../.data', import.meta.url));
