// Prints the closing line of .ci/run, from vitest's JSON report, its exit code and the count of other failed checks.
import { readFileSync } from 'node:fs';

const [reportFile, testExitCode, failedChecks] = process.argv.slice(2);
const { numPassedTests = 0, numFailedTests = 0 } = JSON.parse(readFileSync(reportFile, 'utf8') || '{}');
// A suite can fail outside any test.
const failed = Math.max(numFailedTests, testExitCode === '0' ? 0 : 1) + Number(failedChecks);
console.log(`${numPassedTests} passed, ${failed} failed`);
process.exitCode = failed > 0 ? 1 : 0;
