import type { PartRow } from '@onedoor/contracts';
import type { Rows } from '@onedoor/log';
import { keyOfLane, lanes, parts } from './tables.ts';

export function enqueue(rows: Rows, part: Omit<PartRow, 'status' | 'tries'> & { tries?: number }): void {
  const { partId } = part;
  const key = keyOfLane(part.to);
  const lane = rows.get(lanes, key);
  rows.put(parts, partId, { tries: 0, ...part, status: 'waiting', next: undefined });
  if (lane) rows.patch(parts, lane.tail, { next: partId });
  rows.put(lanes, key, { head: lane?.head ?? partId, tail: partId });
}

/** Takes a lane's head out of it. The part keeps its `next`, by which a dead delivery's other parts are found. */
export function dequeue(rows: Rows, part: PartRow, change: Partial<PartRow>): void {
  rows.patch(parts, part.partId, { ...change, untilMs: undefined });
  if (part.next === undefined) rows.delete(lanes, keyOfLane(part.to));
  else rows.patch(lanes, keyOfLane(part.to), { head: part.next });
}

/** This part, and those of the same delivery that follow it. */
export function restOfDelivery(rows: Rows, partId: string): PartRow[] {
  const rest = [rows.need(parts, partId)];
  for (const { next, deliveryId } of rest) if (next?.startsWith(`${deliveryId}.`)) rest.push(rows.need(parts, next));
  return rest;
}
