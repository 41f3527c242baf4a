/** The settings of a property test. `FUZZ_SEED` and `FUZZ_RUNS` replace the seed and every number of cases. */
export function fuzzing(usualRuns: number): { seed: number; numRuns: number } {
  return { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: Number(process.env.FUZZ_RUNS ?? usualRuns) };
}
