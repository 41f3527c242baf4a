import { unwatchFile, watchFile } from 'node:fs';

/** Polled, since editors save by renaming, and the file may not exist yet. */
const POLL_INTERVAL_MS = 400;
/** Lets a save that takes several writes finish. */
const SETTLE_MS = 150;

/** Calls `onChange` after any of the files changes, never twice at once. It returns the files to watch from then on. */
export function watchSources(first: string[], onChange: () => Promise<string[]>): () => void {
  const watched = new Set<string>();
  let timer: NodeJS.Timeout | undefined;
  let turn = Promise.resolve();
  const changed = (): void => {
    clearTimeout(timer);
    timer = setTimeout(() => (turn = turn.then(onChange).then(watch)), SETTLE_MS);
  };
  const watch = (files: string[]): void => {
    for (const file of new Set(files.filter((path) => !watched.has(path)))) {
      watched.add(file);
      // A file that does not exist is reported once at the start, with no change.
      watchFile(file, { interval: POLL_INTERVAL_MS }, (now, before) => (now.ino || before.ino) && changed());
    }
  };
  watch(first);
  return () => {
    clearTimeout(timer);
    for (const file of watched) unwatchFile(file);
  };
}
