import type { PostResult, PreviewFacts, PreviewRow } from '@onedoor/contracts';
import { advance } from './advance.ts';
import { type Decision, doubtMs, INHERITED_WAIT_MS, type Policy, RATE_LIMITED } from './policy.ts';
import { keyOfLane, lanes, previews, stages } from './tables.ts';

export interface PreviewResult {
  previewId: string;
  tries: number;
  /** `ready` says that there is something to show. */
  outcome: PostResult | { kind: 'inherited' } | { kind: 'ready' };
}

export function watchRun({ previewId, runId, to, author, reader }: PreviewFacts, decision: Decision): void {
  decision.emit({ type: 'preview.accepted', preview: { previewId, runId, to, author, reader } });
}

/** Its run has ended or parked. If no answer is to take its place, it is taken down. */
export function endPreview(previewId: string, decision: Decision, policy: Policy): void {
  const preview = decision.get(previews, previewId);
  if (!preview || preview.claimed) return;
  decision.emit({ type: 'preview.withdrawn', previewId });
  advance(preview.to, decision, policy);
}

export function takePreviewResult(result: PreviewResult, decision: Decision, policy: Policy): void {
  const { previewId, tries, outcome } = result;
  const preview = decision.get(previews, previewId);
  if (preview?.tries !== tries) return;
  const checking = preview.status === 'checking';
  const doubt = (waitMs: number): void =>
    decision.emit({ type: 'preview.doubted', previewId, untilMs: decision.nowMs + Math.round(waitMs) });
  // The answer waits behind this search, and must still be young enough to send.
  const patient = decision.nowMs - (preview.openedAtMs ?? 0) < policy.maxAgeMs() / 2;

  if (outcome.kind === 'ready') open(preview, decision);
  else if (outcome.kind === 'sent') decision.emit({ type: 'preview.shown', previewId, messageId: outcome.messageId });
  else if (outcome.kind === 'inherited') doubt(INHERITED_WAIT_MS);
  else if (outcome.kind === 'unknown' && patient)
    doubt(doubtMs(tries, checking ? 0 : decision.nowMs - (preview.openedAtMs ?? 0)));
  else if (outcome.kind === 'rate-limited' && checking && patient) doubt(outcome.retryAfterMs);
  else {
    const reason = 'cause' in outcome ? outcome.cause : RATE_LIMITED;
    decision.emit({ type: 'preview.forgone', previewId, reason });
  }
  advance(preview.to, decision, policy);
}

/** It must not overtake an earlier reply. And a thread has one at a time, so that one in doubt is never mistaken. */
function open({ previewId, to }: PreviewRow, decision: Decision): void {
  const taken = [decision.get(lanes, keyOfLane(to)), decision.get(stages, keyOfLane(to))].some(Boolean);
  if (taken) decision.emit({ type: 'preview.forgone', previewId, reason: 'Another reply is on its way there.' });
  else decision.emit({ type: 'preview.opening', previewId });
}
