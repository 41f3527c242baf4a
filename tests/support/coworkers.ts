import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { startModelSimulator } from '@onedoor/testing/model/simulator';
import { afterAll, afterEach, expect } from 'vitest';

/** One simulator for a file. Each test starts with no requests, and fails if it caused a malformed one. */
export async function shareModel() {
  const model = await startModelSimulator();
  afterEach(() => {
    model.requests.length = 0;
    expect(model.rejections.splice(0)).toEqual([]);
  });
  afterAll(model.close);
  return model;
}

/** Tools that write down each execution. `slow` ones go on once a file named `open-RUN` exists. */
export const TOOLS = `
import { appendFileSync, existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { defineTool, z } from 'onedoor/agent';

const beside = (name: string): URL => new URL(name, import.meta.url);
export function note(runId: string, what: string): void {
  appendFileSync(beside('executions.log'), JSON.stringify({ runId, what, pid: process.pid }) + '\\n');
}
export async function opened(runId: string): Promise<void> {
  while (!existsSync(beside('open-' + runId))) await sleep(20);
}
const tool = (name: string, flags: object) =>
  defineTool({
    name,
    description: name,
    inputSchema: z.object({ what: z.string(), slow: z.boolean().optional() }),
    ...flags,
    async execute({ what, slow }, { runId }) {
      note(runId, name + ' ' + what);
      if (slow) await opened(runId);
      return name + ' did ' + what;
    },
  });
export default [tool('look', { readOnly: true }), tool('change', {}), tool('put', { idempotent: true })];
`;

export async function executionsOf(onedoor, runId) {
  const lines = (await readFile(join(onedoor.dir, 'executions.log'), 'utf8').catch(() => '')).split('\n');
  return lines
    .filter(Boolean)
    .map((line) => JSON.parse(line))
    .filter((execution) => execution.runId === runId);
}

export const executed = async (onedoor, runId) => (await executionsOf(onedoor, runId)).map(({ what }) => what);

export const decide = (onedoor, approval, body = {}, options = {}) =>
  onedoor.api('POST', `/approvals/${approval.approval_id}/decision`, { decision: 'approve', ...body }, options);
