import { resolve } from 'node:path';
import { lockPart } from './data-dir.ts';
import type { ServerPlan } from './launch.ts';
import { explain } from './server-error.ts';
import { type PrivateServer, type ServerOptions, Supervisor } from './supervisor.ts';

export type Defer = (cleanUp: () => Promise<void>) => void;

/** Locks, prepares and starts a server. What it took is given back, last first, on `stop` or a failed start. */
export async function startPrivateServer(
  title: string,
  { dataDir, say }: ServerOptions,
  prepare: (options: ServerOptions, defer: Defer) => Promise<ServerPlan>,
): Promise<PrivateServer> {
  const options = { dataDir: resolve(dataDir), say };
  const cleanUps: (() => Promise<void>)[] = [];
  const defer: Defer = (cleanUp) => cleanUps.unshift(cleanUp);
  let stopped: Promise<void> | undefined;
  const stop = (): Promise<void> => {
    stopped ??= cleanUps.reduce((earlier, cleanUp) => earlier.finally(cleanUp), Promise.resolve());
    return stopped;
  };
  try {
    defer((await lockPart(options.dataDir, title.toLowerCase())).release);
    const supervisor = new Supervisor(title, await prepare(options, defer), options);
    defer(() => supervisor.stop());
    return {
      url: await supervisor.start(),
      get pid(): number | undefined {
        return supervisor.pid;
      },
      stop,
    };
  } catch (error) {
    await stop();
    const fix = 'Check that you own that folder and that its disk has room, or choose another with --data.';
    throw explain(error, `Cannot start ${title} in ${options.dataDir}`, fix);
  }
}
