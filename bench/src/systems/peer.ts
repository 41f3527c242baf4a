import { existsSync } from 'node:fs';
import { copyFile, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { run } from '@onedoor/servers';
import { BENCH_DIR } from '../paths.ts';
import { createDriver } from '../slack/driver.ts';
import { startStandIn } from '../slack/stand-in.ts';
import { type Place, SYSTEMS, type System, type SystemName } from './catalog.ts';
import { freePort, startProcess } from './process.ts';
import { startRedis } from './redis.ts';

const LOCK_FILE = join(BENCH_DIR, 'package-lock.json');
const INSTALLED_LOCK_FILE = join(BENCH_DIR, 'node_modules/.installed-lock.json');

export async function startPeer(name: Exclude<SystemName, 'onedoor'>, place: Place): Promise<System> {
  const { title, usesRedis } = SYSTEMS[name];
  await installPeers();
  const standIn = await startStandIn(title, place.scope);
  const redisUrl = usesRedis ? await startRedis(place) : undefined;
  const port = await freePort();
  const env = { ...standIn.env, PORT: String(port), REDIS_URL: redisUrl };
  const args = [join(BENCH_DIR, 'peers', `${name}.mjs`)];
  await startProcess({ title, program: process.execPath, args, env, ready: /is ready/ }, place);
  return { name, slack: createDriver(title, `http://127.0.0.1:${port}`, standIn, place.scope) };
}

async function installPeers(): Promise<void> {
  const wanted = await readFile(LOCK_FILE);
  if (existsSync(INSTALLED_LOCK_FILE) && wanted.equals(await readFile(INSTALLED_LOCK_FILE))) return;
  console.error('  Installing the peers into bench/node_modules.');
  await run('npm', ['ci', '--prefix', BENCH_DIR, '--ignore-scripts', '--no-audit', '--no-fund']);
  await copyFile(LOCK_FILE, INSTALLED_LOCK_FILE);
}
