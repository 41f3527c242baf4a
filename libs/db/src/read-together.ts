import DataLoader from 'dataloader';

/** Gathers the reads of one turn of the event loop into one call. Nothing is remembered, so no read is stale. */
export function readTogether<Key, Value>(
  readAll: (keys: readonly Key[]) => Promise<Value[]>,
  maxBatchSize: number,
): (key: Key) => Promise<Value> {
  const loader = new DataLoader(readAll, { cache: false, maxBatchSize, batchScheduleFn: setImmediate });
  return (key) => loader.load(key);
}
