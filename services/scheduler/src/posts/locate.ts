import { setTimeout as sleep } from 'node:timers/promises';
import type { Platforms } from '@onedoor/contracts';
import type { LocateResult, PostRow } from './posts.ts';

const FIRST_PAUSE_MS = 500;
const MAX_PAUSE_MS = 60_000;
/** About an hour. */
const MAX_TRIES = 65;

/** Asks the platform for a post's room, and waits out an outage. Returns the function that stops it. */
export function locate(
  platforms: Platforms,
  { postId, to, postsAs }: PostRow,
  { finish }: { finish(result: LocateResult): void },
): () => void {
  const aborter = new AbortController();
  const { signal } = aborter;
  const find = async (): Promise<{ room: string } | { cause: string }> => {
    for (let tries = 1; ; tries++) {
      const rooms = platforms(to.platform, to.workspace)?.rooms;
      if (!rooms) return { cause: `The config has no "${to.platform}" section.` };
      const found = await rooms.locate(to.room, postsAs, signal);
      if (found.kind === 'found') return { room: found.room };
      if (found.kind === 'lost') return { cause: `The room ${to.room} is gone.` };
      if (found.kind === 'refused' || tries === MAX_TRIES) return { cause: found.cause };
      await sleep(Math.min(FIRST_PAUSE_MS * 2 ** (tries - 1), MAX_PAUSE_MS), undefined, { signal });
    }
  };
  // It fails only when it is stopped.
  find().then(
    (found) => finish({ kind: 'locate', postId, ...found }),
    () => {},
  );
  return () => aborter.abort('superseded');
}
