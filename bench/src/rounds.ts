export function percentile(samples: number[], percent: number): number {
  const sorted = samples.toSorted((a, b) => a - b);
  const place = ((sorted.length - 1) * percent) / 100;
  return ((sorted[Math.floor(place)] ?? Number.NaN) + (sorted[Math.ceil(place)] ?? Number.NaN)) / 2;
}

export const median = (samples: number[]): number => percentile(samples, 50);

/**
 * Takes one sample of each subject per round, since a machine's speed drifts. The order rotates, so that none always
 * runs in the wake of the same other. Gives each subject's samples.
 */
export async function interleave<const Subjects extends readonly unknown[]>(
  rounds: number,
  subjects: Subjects,
  sample: (subject: Subjects[number]) => Promise<number>,
): Promise<{ [Index in keyof Subjects]: number[] }> {
  const entries = subjects.map((subject) => ({ subject, samples: [] as number[] }));
  for (let round = 0; round < rounds; round++) {
    const first = round % entries.length;
    for (const { subject, samples } of [...entries.slice(first), ...entries.slice(0, first)]) {
      samples.push(await sample(subject));
    }
  }
  return entries.map(({ samples }) => samples) as { [Index in keyof Subjects]: number[] };
}
