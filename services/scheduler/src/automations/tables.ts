import { AutomationFacts, type AutomationRow, type FireRow, Work } from '@onedoor/contracts';
import type { Rows, Table } from '@onedoor/log';
import type { SliceEvolvers } from '../decision.ts';

export const automations: Table<AutomationRow> = {
  name: 'automations',
  columns: ({ agentId, author }) => ({ agent_id: agentId, author }),
  dueAtMs: ({ nextAtMs }) => nextAtMs,
};

/** A fire's id begins with its automation's, and sorts by time. */
export const fires: Table<FireRow> = { name: 'fires' };

/** How many automations each author has. */
export const authors: Table<{ automations: number }> = { name: 'automation_authors' };

function count(rows: Rows, automation: Pick<AutomationRow, 'author'> | undefined, change: number): void {
  if (!automation) return;
  rows.put(authors, automation.author, {
    automations: (rows.get(authors, automation.author)?.automations ?? 0) + change,
  });
}

/** What the file says of one of its automations, edited or not. */
export function asInFile(row: AutomationRow): AutomationFacts & Work {
  return row.inFile ?? { ...AutomationFacts.parse(row), ...Work.parse(row) };
}

function replace(rows: Rows, automation: AutomationFacts & Work, atMs: number): void {
  const old = rows.get(automations, automation.automationId);
  const { enabledByHand, nextAtMs, running, createdAtMs = atMs } = old ?? {};
  const inFile = old && automation.edited ? asInFile(old) : undefined;
  rows.put(automations, automation.automationId, {
    ...automation,
    enabledByHand,
    nextAtMs,
    running,
    createdAtMs,
    inFile,
  });
  count(rows, old, -1);
  count(rows, automation, 1);
}

export const automationEvolvers = {
  'automation.defined': ({ automation, content, atMs }, rows) => replace(rows, { ...automation, ...content }, atMs),
  'automation.refiled'({ automation, content }, rows) {
    const { automationId, enabledInFile, offsetMs } = automation;
    rows.patch(automations, automationId, { inFile: { ...automation, ...content }, enabledInFile, offsetMs });
  },
  'automation.reverted': ({ automationId, atMs }, rows) =>
    replace(rows, asInFile(rows.need(automations, automationId)), atMs),
  'automation.switched': ({ automationId, enabled }, rows) =>
    rows.patch(automations, automationId, { enabledByHand: enabled }),
  'automation.scheduled': ({ automationId, nextAtMs }, rows) => rows.patch(automations, automationId, { nextAtMs }),
  // If it comes back to the file, it is a new one, and what a person enabled was the old.
  'automation.removed'({ automationId }, rows) {
    const enabledByHand = rows.need(automations, automationId).enabledByHand && undefined;
    rows.patch(automations, automationId, { removed: true, nextAtMs: undefined, enabledByHand });
  },
  'automation.deleted'({ automationId }, rows) {
    count(rows, rows.get(automations, automationId), -1);
    rows.delete(automations, automationId);
  },

  'fire.recorded'({ fire, content, atMs }, rows) {
    rows.put(fires, fire.fireId, { ...fire, ...content, recordedAtMs: atMs });
    if (fire.status === 'running') rows.patch(automations, fire.automationId, { running: fire.fireId });
  },
  'fire.started': ({ fireId, runId }, rows) => rows.patch(fires, fireId, { runId }),
  'fire.ended'({ fireId, status, runId, content }, rows) {
    const { automationId } = rows.need(fires, fireId);
    rows.patch(fires, fireId, { status, ...(runId && { runId }), ...content });
    if (rows.get(automations, automationId)?.running === fireId)
      rows.patch(automations, automationId, { running: undefined });
  },
} satisfies SliceEvolvers;
