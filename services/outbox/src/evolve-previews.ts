import type { OutboxEvent } from '@onedoor/contracts';
import type { Evolvers, Rows } from '@onedoor/log';
import { enqueue } from './lanes.ts';
import { keyOfLane, parts, previews, stages } from './tables.ts';

function leaveStage(rows: Rows, previewId: string): void {
  const key = keyOfLane(rows.need(previews, previewId).to);
  if (rows.get(stages, key)?.previewId === previewId) rows.delete(stages, key);
}

export const previewEvolvers = {
  'preview.accepted': ({ preview }, rows) =>
    rows.put(previews, preview.previewId, { ...preview, status: 'watching', tries: 0 }),
  'preview.opening'({ previewId, atMs }, rows) {
    rows.patch(previews, previewId, { status: 'opening', tries: 1, openedAtMs: atMs });
    rows.put(stages, keyOfLane(rows.need(previews, previewId).to), { previewId });
  },
  'preview.doubted': ({ previewId, untilMs }, rows) => rows.patch(previews, previewId, { status: 'doubted', untilMs }),
  'preview.checking'({ previewId }, rows) {
    const { tries } = rows.need(previews, previewId);
    rows.patch(previews, previewId, { status: 'checking', tries: tries + 1, untilMs: undefined });
  },
  'preview.shown': ({ previewId, messageId }, rows) =>
    rows.patch(previews, previewId, { status: 'showing', messageId }),
  'preview.forgone'({ previewId }, rows) {
    leaveStage(rows, previewId);
    rows.patch(previews, previewId, { status: 'forgone' });
  },
  'preview.withdrawn'({ previewId, atMs }, rows) {
    const { runId, to } = rows.need(previews, previewId);
    rows.patch(previews, previewId, { claimed: true });
    enqueue(rows, {
      ...{ runId, to, deliveryId: previewId, partId: `${previewId}.removal`, requestedAtMs: atMs },
      format: 'markdown',
      preview: { previewId, onlyIfShown: true },
      removes: true,
    });
  },
  'preview.closed'({ previewId, partId }, rows) {
    rows.patch(parts, partId, { replaces: rows.need(previews, previewId).messageId });
    leaveStage(rows, previewId);
    rows.delete(previews, previewId);
  },
} satisfies Partial<Evolvers<OutboxEvent>>;
