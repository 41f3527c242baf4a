import { Command, Option } from 'commander';
import { createBench } from './bench.ts';
import { elapsedMs } from './load.ts';
import { MEASURES } from './measures/index.ts';
import { formatReport, type Row } from './report.ts';
import { withScope } from './scope.ts';
import { SYSTEM_NAMES, type SystemName } from './systems/catalog.ts';

const { only, systems, quick, profile } = new Command('npm run bench --')
  .description('Times Onedoor and its peers on this machine, and prints a Markdown table.')
  .addOption(new Option('--only <measure...>', 'run only these').choices(Object.keys(MEASURES)))
  .addOption(new Option('--systems <system...>', 'compare only these').choices(SYSTEM_NAMES))
  .option('--quick', 'one short round on small inputs: shows that it works, not how fast it is', false)
  .option('--profile <folder>', "write a CPU profile of each of Onedoor's main processes there")
  .parse()
  .opts<{ only?: string[]; systems?: SystemName[]; quick: boolean; profile?: string }>();

try {
  const rows: Row[] = [];
  await withScope(async (scope) => {
    const bench = await createBench(scope, { systems: systems ?? SYSTEM_NAMES, quick, profileDir: profile });
    for (const [name, measure] of Object.entries(MEASURES)) {
      if (only && !only.includes(name)) continue;
      console.error(`Measuring ${name}…`);
      const tookMs = await elapsedMs(async () => rows.push(...(await measure(bench))));
      console.error(`  It took ${Math.round(tookMs / 1000)} s.`);
    }
  });
  // Only now that every system has stopped is it certain that no second reply came late.
  console.log(formatReport(rows, { quick, profiled: profile !== undefined }));
} catch (error) {
  console.error(`\nThe benchmark failed. ${error instanceof Error ? error.message : error}`);
  process.exit(1);
}
