import { readdir, readFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';

const TICKS_PER_SECOND = 100;

/** The CPU time of a process and of all below it, those that have ended included. Linux only. */
async function ticksUnder(rootPid: number): Promise<number> {
  const pids = (await readdir('/proc')).filter((name) => /^\d+$/.test(name));
  const processes = await Promise.all(
    pids.map(async (pid) => {
      const stat = await readFile(`/proc/${pid}/stat`, 'utf8').catch(() => '');
      const fields = stat
        .slice(stat.lastIndexOf(')') + 2)
        .split(' ')
        .map(Number);
      return { pid: Number(pid), parent: fields[1], ticks: fields.slice(11, 15).reduce((sum, part) => sum + part, 0) };
    }),
  );
  const under = (root: number): number =>
    processes.reduce(
      (sum, { pid, parent, ticks }) => sum + (pid === root ? ticks : parent === root ? under(pid) : 0),
      0,
    );
  return under(rootPid);
}

/** As a share of one core. */
export async function cpuPercent(rootPid: number, windowMs: number): Promise<number> {
  const before = await ticksUnder(rootPid);
  await sleep(windowMs);
  return (100 * ((await ticksUnder(rootPid)) - before)) / TICKS_PER_SECOND / (windowMs / 1000);
}
