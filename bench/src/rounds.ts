export function median(samples: number[]): number {
  const sorted = samples.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? Number.NaN) + (sorted[Math.ceil(middle)] ?? Number.NaN)) / 2;
}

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
