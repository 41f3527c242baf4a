import { run } from '@onedoor/servers';
import type { Measure } from '../bench.ts';
import { elapsedMs } from '../load.ts';
import { CLI } from '../paths.ts';
import { ratioOf } from '../report.ts';
import { interleave } from '../rounds.ts';
import { cleanEnv } from '../systems/process.ts';

const COMMANDS = [
  [CLI, '--help'],
  ['--eval', '0'],
] as const;

export const help: Measure = async (bench) => {
  const time = (args: readonly string[]): Promise<number> =>
    elapsedMs(() => run(process.execPath, [...args], { env: cleanEnv() }));
  await interleave(1, COMMANDS, time);
  const [samples, bare] = await interleave(bench.rounds, COMMANDS, time);
  return [
    { what: '`onedoor --help`', samples, unit: 'ms', target: { atMost: 200 } },
    { what: 'Node with nothing to do', samples: bare, unit: 'ms', ratio: ratioOf('`--help` to this', samples, bare) },
  ];
};
