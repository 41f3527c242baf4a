import { readdirSync, readFileSync } from 'node:fs';
import { run } from './command.ts';

export interface RunningProcess {
  pid: number;
  uid: number;
  /** The command line, or the title that the process gave itself. Empty while it is exiting. */
  title: string;
}

/** Every process that may still hold files, ports or memory, which leaves out zombies. */
export async function listProcesses(): Promise<RunningProcess[]> {
  // Small Linux images have no ps.
  if (process.platform === 'linux') return readdirSync('/proc').flatMap(readProcEntry);
  const table = await run('ps', ['-axww', '-o', 'pid=', '-o', 'uid=', '-o', 'stat=', '-o', 'command=']);
  return [...table.matchAll(/^ *(\d+) +(\d+) +[^Z ]\S* +(.*)$/gm)].map(([, pid, uid, title = '']) => ({
    pid: Number(pid),
    uid: Number(uid),
    title,
  }));
}

function readProcEntry(name: string): RunningProcess[] {
  if (!/^\d+$/.test(name)) return [];
  try {
    const status = readFileSync(`/proc/${name}/status`, 'utf8');
    // A process shows as a zombie while its other threads are still closing its files.
    if (/^State:\s+[ZX]/m.test(status) && /^Threads:\s+[01]$/m.test(status)) return [];
    const title = readFileSync(`/proc/${name}/cmdline`, 'utf8').replaceAll('\0', ' ');
    return [{ pid: Number(name), uid: Number(/^Uid:\s+(\d+)/m.exec(status)?.[1]), title }];
  } catch {
    // It ended meanwhile, or is hidden from us and so not ours.
    return [];
  }
}
