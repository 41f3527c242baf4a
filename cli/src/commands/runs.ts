import { OnedoorError } from '@onedoor/contracts';
import { findRow, stepsOfRun } from '@onedoor/db';
import { type ClientOptions, OPERATOR, withClient } from '../client.ts';
import { print, printTable, remark } from '../output.ts';

const MAX_LISTED = 30;

export function listRuns(options: ClientOptions): Promise<void> {
  return withClient(options, async ({ db }) => {
    const runs = await db.selectFrom('runs').select('data').orderBy('key', 'desc').limit(MAX_LISTED).execute();
    const rows = runs.map(({ data: run }) => [
      run.runId,
      new Date(run.queuedAtMs).toISOString(),
      run.agentId,
      run.person,
      run.status,
    ]);
    printTable(['ID', 'QUEUED', 'AGENT', 'ASKED BY', 'STATUS'], rows, 'There are no runs.');
  });
}

export function showRun(runId: string, options: ClientOptions): Promise<void> {
  return withClient(options, async ({ db }) => {
    const run = await findRow(db, 'runs', runId);
    if (!run) throw new OnedoorError('not_found', `There is no run "${runId}". "onedoor runs list" shows the latest.`);
    print(`${run.status}: ${run.agentId}, asked by ${run.person}, as ${run.runsAs}`);
    print(`session ${run.sessionId}, turn ${run.turn}, attempt ${run.attempt}`);
    if (run.usage) print(`${run.usage.inputTokens} tokens in, ${run.usage.outputTokens} out`);
    for (const { kind, name, status } of await stepsOfRun(db, runId)) print(`  ${kind} ${name}: ${status}`);
    print(`\n${run.response ?? run.error ?? ''}`.trimEnd());
  });
}

export function cancelRun(runId: string, options: ClientOptions): Promise<void> {
  return withClient(options, async ({ db, submit }) => {
    await submit('coordinator', { type: 'run.cancel', caller: OPERATOR, runId });
    remark(`${runId} is ${(await findRow(db, 'runs', runId))?.status}.`);
  });
}

export function reset(conversationKey: string, options: ClientOptions & { agent?: string }): Promise<void> {
  return withClient(options, async ({ submit }) => {
    await submit('coordinator', { type: 'session.reset', caller: OPERATOR, agentId: options.agent, conversationKey });
    remark('The next turn starts a new session.');
  });
}
