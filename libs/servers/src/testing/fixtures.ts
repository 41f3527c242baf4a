import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { onTestFinished } from 'vitest';
import { listProcesses } from '../process-list.ts';
import type { PrivateServer, ServerOptions } from '../supervisor.ts';

export async function tempDir(): Promise<string> {
  const dir = await mkdtemp(join(tmpdir(), 'onedoor servers-'));
  onTestFinished(() => rm(dir, { recursive: true, force: true }));
  return dir;
}

export async function started(
  start: (options: ServerOptions) => Promise<PrivateServer>,
  dataDir: string,
  said: string[] = [],
): Promise<PrivateServer> {
  const server = await start({ dataDir, say: (line) => said.push(line) });
  onTestFinished(() => server.stop());
  return server;
}

export async function startParent(
  dataDir: string,
  ...names: string[]
): Promise<{ parent: ChildProcess; servers: { url: string; pid: number }[] }> {
  const parent = fork(new URL('parent.ts', import.meta.url), [dataDir, ...names], {
    execArgv: ['--import', 'jiti/register'],
    detached: true,
  });
  const exited = once(parent, 'exit');
  onTestFinished(async () => {
    if (parent.connected) parent.send('exit', () => undefined);
    await exited;
  });
  const [servers] = await once(parent, 'message');
  return { parent, servers };
}

export async function killNine(child: ChildProcess): Promise<void> {
  child.kill('SIGKILL');
  await once(child, 'exit');
}

export async function isRunning(pid: number): Promise<boolean> {
  return (await listProcesses()).some((entry) => entry.pid === pid);
}

export async function query(url: string, sql: string): Promise<unknown[]> {
  const client = new pg.Client(url).on('error', () => undefined);
  try {
    await client.connect();
    return (await client.query(sql)).rows;
  } finally {
    await client.end();
  }
}
