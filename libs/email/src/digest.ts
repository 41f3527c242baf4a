import { type FinishedRun, MAX_DIGEST_STEPS } from '@onedoor/contracts';
import ms from 'ms';

/** A finished run in Markdown, which is also its plain text. The answer goes last, since it may leave a fence open. */
export function composeDigest(run: FinishedRun): { subject: string; text: string } {
  const { runId, agentId, status, steps } = run;
  const took = ms(Math.max(0, run.finishedAtMs - run.queuedAtMs), { long: true });
  const sections = [
    `Run ${code(runId)} of ${code(agentId)}, for ${code(run.person)}: **${status}** after ${took}.`,
    run.asked && `## Asked\n\n${verbatim(run.asked)}`,
    `## Steps\n\n${steps.map((step, index) => `${index + 1}. ${code(step.label)}: ${step.status}`).join('\n') || 'None.'}`,
    steps.length === MAX_DIGEST_STEPS && `No more than ${MAX_DIGEST_STEPS} steps are listed.`,
    run.withheld && 'This session is private, so what was said is left out.',
    run.error && `## Error\n\n${verbatim(run.error)}`,
    run.response && `## Output\n\n${run.response}`,
  ];
  return { subject: `${agentId}: run ${status} (${runId})`, text: sections.filter(Boolean).join('\n\n') };
}

function code(text: string): string {
  return `\`${text.replace(/[`\r\n]/g, ' ')}\``;
}

function verbatim(text: string): string {
  return text.replace(/^/gm, '    ');
}
