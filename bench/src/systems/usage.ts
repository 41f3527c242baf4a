import { readdirSync, readFileSync, readlinkSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

// What a process and all below it use. Linux only.

const TICKS_PER_SECOND = 100;

export const CAN_READ_USAGE = process.platform === 'linux';

interface Process {
  pid: number;
  parent: number | undefined;
  /** Its CPU time, with that of its children that have ended. */
  ticks: number;
}

/** A process may end at any moment, and another user's is hidden. */
function ifReadable(read: () => string): string {
  try {
    return read();
  } catch {
    return '';
  }
}

const procFile = (pid: number, name: string): string => ifReadable(() => readFileSync(`/proc/${pid}/${name}`, 'utf8'));
const isNode = ({ pid }: Process): boolean => ifReadable(() => readlinkSync(`/proc/${pid}/exe`)) === process.execPath;
const sum = (numbers: number[]): number => numbers.reduce((total, part) => total + part, 0);

function processesUnder(rootPid: number): Process[] {
  const pids = readdirSync('/proc').map(Number).filter(Boolean);
  const all = pids.map((pid) => {
    const stat = procFile(pid, 'stat');
    const fields = stat
      .slice(stat.lastIndexOf(')') + 2)
      .split(' ')
      .map(Number);
    return { pid, parent: fields[1], ticks: sum(fields.slice(11, 15)) };
  });
  const under = (root: number): Process[] =>
    all.flatMap((one) => (one.pid === root ? one : one.parent === root ? under(one.pid) : []));
  return under(rootPid);
}

export function nodePidsUnder(rootPid: number): number[] {
  const pids = processesUnder(rootPid)
    .filter(isNode)
    .map(({ pid }) => pid);
  if (pids.length === 0) throw new Error(`No Node process runs under ${rootPid}.`);
  return pids;
}

export const titleOf = (pid: number): string => procFile(pid, 'cmdline');

export interface CpuPercent {
  node: number;
  /** NATS and Postgres. */
  servers: number;
}

/** As shares of one core, for as long as `work` takes. */
export async function cpuPercentDuring(rootPid: number, work: () => Promise<unknown>): Promise<CpuPercent> {
  const [before, startMs] = [processesUnder(rootPid), performance.now()];
  const nodePids = new Set(nodePidsUnder(rootPid));
  await work();
  const [after, seconds] = [processesUnder(rootPid), (performance.now() - startMs) / 1000];
  for (const pid of nodePidsUnder(rootPid)) nodePids.add(pid);
  const percent = (ofNode: boolean): number => {
    const ticksOf = (all: Process[]): number =>
      sum(all.filter(({ pid }) => nodePids.has(pid) === ofNode).map(({ ticks }) => ticks));
    return (100 * (ticksOf(after) - ticksOf(before))) / TICKS_PER_SECOND / seconds;
  };
  return { node: percent(true), servers: percent(false) };
}

export const cpuPercent = (rootPid: number, windowMs: number): Promise<CpuPercent> =>
  cpuPercentDuring(rootPid, () => sleep(windowMs));

function megabytesOf(pid: number, field: string): number {
  return Number(new RegExp(`^${field}:\\s+(\\d+)`, 'm').exec(procFile(pid, 'status'))?.[1] ?? 0) / 1024;
}

/** Of all the Node processes. Pages that they share count once for each. */
export const residentMb = (rootPid: number): number =>
  sum(nodePidsUnder(rootPid).map((pid) => megabytesOf(pid, 'VmRSS')));

/** Each Node process's own peak, added up, so never less than the true one. The kernel keeps them, and misses none. */
export const peakMb = (rootPid: number): number => sum(nodePidsUnder(rootPid).map((pid) => megabytesOf(pid, 'VmHWM')));

export function forgetPeaks(rootPid: number): void {
  for (const pid of nodePidsUnder(rootPid)) writeFileSync(`/proc/${pid}/clear_refs`, '5');
}
