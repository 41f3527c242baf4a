import type { Bench } from './bench.ts';
import { type Row, ratioOf, type Target } from './report.ts';
import { interleave } from './rounds.ts';
import { SYSTEMS, type System, type SystemName } from './systems/catalog.ts';

export interface Comparison {
  what: string;
  unit: string;
  sample(system: System): Promise<number>;
  /** For Onedoor's median divided by that system's. */
  targets: Partial<Record<SystemName, Target>>;
}

/** Measures every system in turn, and sets Onedoor against each of the others. */
export async function compare(bench: Bench, { what, unit, sample, targets }: Comparison): Promise<Row[]> {
  const systems = await bench.systems();
  const results = await interleave(bench.rounds, systems, sample);
  const ours = results[systems.findIndex(({ name }) => name === 'onedoor')];
  return systems.map(({ name }, index) => {
    const samples = results[index] ?? [];
    const row = { what: `${what}: ${SYSTEMS[name].title}`, samples, unit };
    if (!ours || name === 'onedoor') return row;
    return { ...row, ratio: ratioOf('Onedoor to this', ours, samples), target: targets[name] };
  });
}
