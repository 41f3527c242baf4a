import { accountOf, dayOf, spentOn } from '@onedoor/contracts';
import type { SliceEvolvers } from '../decision.ts';
import { addUsage, loadOf, loads, runs } from '../runs/tables.ts';
import { approvals, keyOfStep, steps } from './tables.ts';

export const stepEvolvers = {
  'step.started'({ runId, stepId, kind, name, digest, awaiting, content, atMs }, rows) {
    const run = rows.need(runs, runId);
    const key = keyOfStep({ runId, stepId });
    const old = rows.get(steps, key);
    const { steps: count = 0, calls, retries } = run;
    const status = awaiting ? 'awaiting' : 'started';
    rows.put(steps, key, {
      runId,
      stepId,
      index: old?.index ?? count,
      atMs,
      kind,
      name,
      digest,
      retries,
      status,
      ...content,
    });
    if (old) return;
    const counted = kind === 'tool' ? { ...calls, [digest]: (calls?.[digest] ?? 0) + 1 } : calls;
    rows.patch(runs, runId, { steps: count + 1, calls: counted });
  },
  'step.finished'({ runId, stepId, status, usage, content, atMs }, rows) {
    rows.patch(steps, keyOfStep({ runId, stepId }), { status, ...content });
    if (!usage) return;
    const run = rows.need(runs, runId);
    const load = loadOf(rows, accountOf(run));
    rows.patch(runs, runId, { usage: addUsage(run.usage, usage) });
    rows.put(loads, accountOf(run), { ...load, spent: { ...addUsage(spentOn(load, atMs), usage), day: dayOf(atMs) } });
  },

  'approval.requested'({ approval, content, atMs }, rows) {
    const run = approval.kind === 'reply' ? undefined : rows.need(runs, approval.runId);
    const { agentId = approval.name, pendingApprovals = [], reminded } = run ?? {};
    rows.put(approvals, approval.approvalId, {
      ...approval,
      agentId,
      status: 'pending',
      requestedAtMs: atMs,
      ...content,
    });
    if (!run) return;
    rows.patch(runs, approval.runId, {
      pendingApprovals: [...pendingApprovals, approval.approvalId],
      // Each wait has its own notice.
      reminded: pendingApprovals.length > 0 ? reminded : undefined,
    });
  },
  'approval.ended'({ approvalId, status, person, content, atMs }, rows) {
    const approval = rows.need(approvals, approvalId);
    rows.patch(approvals, approvalId, { status, decidedBy: person, endedAtMs: atMs, ...content });
    if (approval.kind === 'reply') return;
    if (status === 'granted') rows.patch(steps, keyOfStep(approval), { status: 'approved' });
    if (status === 'withdrawn') rows.patch(steps, keyOfStep(approval), { status: 'refused' });
    const run = rows.need(runs, approval.runId);
    const pendingApprovals = run.pendingApprovals?.filter((other) => other !== approvalId) ?? [];
    const resumes = run.status === 'input-required' && pendingApprovals.length === 0;
    rows.patch(runs, run.runId, { pendingApprovals, status: resumes ? 'queued' : run.status });
  },
} satisfies SliceEvolvers;
