import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { turnsPerSecond } from './load.ts';
import { DATA_DIR } from './paths.ts';
import type { Row } from './report.ts';
import type { Scope } from './scope.ts';
import { type Place, SYSTEMS, type System, type SystemName } from './systems/catalog.ts';
import { type Onedoor, startOnedoor } from './systems/onedoor.ts';
import { startPeer } from './systems/peer.ts';

const ROUNDS = 3;
/** V8 is still compiling until about then. */
const WARM_UP_MS = 9000;

export interface BenchOptions {
  systems: readonly SystemName[];
  quick: boolean;
  profileDir: string | undefined;
}

export interface Bench {
  scope: Scope;
  quick: boolean;
  rounds: number;
  /** How long a round of load lasts. */
  roundMs: number;
  warmUpMs: number;
  /** The Onedoor that measures share, warmed up. */
  onedoor(): Promise<Onedoor>;
  /** Every system to compare, warmed up. Each idles while another is timed. */
  systems(): Promise<System[]>;
  /** An Onedoor on empty data, for a measure that others would disturb. `agent` is a module's source. */
  freshOnedoor(name: string, agent?: string, config?: object): Promise<Onedoor>;
}

export type Measure = (bench: Bench) => Promise<Row[]>;

export async function createBench(scope: Scope, { systems, quick, profileDir }: BenchOptions): Promise<Bench> {
  await mkdir(DATA_DIR, { recursive: true });
  const runDir = await mkdtemp(join(DATA_DIR, 'run-'));
  scope.defer(() => rm(runDir, { recursive: true }));
  const [roundMs, warmUpMs] = quick ? [1000, 1000] : [3000, WARM_UP_MS];

  async function placeFor(name: string): Promise<Place> {
    await mkdir(join(runDir, name));
    return { scope, dir: join(runDir, name) };
  }
  async function warmedUp<Started extends System>(system: Started): Promise<Started> {
    await turnsPerSecond(system.slack.turn, warmUpMs);
    return system;
  }
  const freshOnedoor: Bench['freshOnedoor'] = async (name, agent, config) =>
    startOnedoor(await placeFor(name), { agent, config, profileDir });

  let shared: Promise<Onedoor> | undefined;
  const onedoor = (): Promise<Onedoor> => (shared ??= freshOnedoor('onedoor').then(warmedUp));

  async function startAll(): Promise<System[]> {
    const started: System[] = [];
    for (const name of new Set(systems)) {
      console.error(`  Starting and warming up: ${SYSTEMS[name].title}`);
      started.push(name === 'onedoor' ? await onedoor() : await warmedUp(await startPeer(name, await placeFor(name))));
    }
    return started;
  }
  let all: Promise<System[]> | undefined;
  return {
    scope,
    quick,
    rounds: quick ? 1 : ROUNDS,
    roundMs,
    warmUpMs,
    onedoor,
    systems: () => (all ??= startAll()),
    freshOnedoor,
  };
}
