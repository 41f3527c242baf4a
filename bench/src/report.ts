import { availableParallelism, cpus, totalmem, type } from 'node:os';
import { median } from './rounds.ts';

export type Target = { atLeast: number } | { atMost: number };

export interface Row {
  what: string;
  /** One per round. */
  samples: number[];
  unit: string;
  ratio?: { of: string; value: number };
  /** For the ratio if there is one, else for the median. */
  target?: Target;
  /** Printed under the table. */
  note?: string;
}

const figure = (value: number): string => value.toLocaleString('en', { maximumSignificantDigits: 3 });

export function ratioOf(of: string, samples: number[], baseline: number[]): Row['ratio'] {
  return { of, value: median(samples) / median(baseline) };
}

export function formatReport(rows: Row[], { quick, profiled }: { quick: boolean; profiled: boolean }): string {
  const memory = `${Math.round(totalmem() / 2 ** 30)} GB`;
  const machine = `${availableParallelism()} cores of ${cpus()[0]?.model.trim()}, ${memory}, ${type()} ${process.arch}`;
  const table = [['Measure', 'Median', 'Range', 'Ratio', 'Target', 'Met'], Array(6).fill('---'), ...rows.map(cellsOf)];
  return [
    `\n${machine}, Node ${process.versions.node}. Every turn got exactly one right reply.`,
    ...(quick ? ['A quick run, with one short round on small inputs: do not quote these figures.'] : []),
    ...(profiled ? ['The profiler slowed Onedoor down.'] : []),
    '',
    ...table.map((cells) => `| ${cells.join(' | ')} |`),
    ...rows.flatMap(({ note }) => (note ? ['', note] : [])),
  ].join('\n');
}

function cellsOf({ what, samples, unit, ratio, target }: Row): string[] {
  return [
    what,
    `${figure(median(samples))} ${unit}`,
    samples.length > 1 ? `${figure(Math.min(...samples))} to ${figure(Math.max(...samples))}` : '',
    ratio ? `${ratio.of}: ${figure(ratio.value)}×` : '',
    ...(target ? verdict(target, ratio?.value ?? median(samples), ratio ? '×' : ` ${unit}`) : ['', '']),
  ];
}

function verdict(target: Target, value: number, unit: string): string[] {
  const [wanted, met] =
    'atLeast' in target
      ? [`at least ${figure(target.atLeast)}`, value >= target.atLeast]
      : [`at most ${figure(target.atMost)}`, value <= target.atMost];
  return [wanted + unit, met ? 'yes' : '**no**'];
}
