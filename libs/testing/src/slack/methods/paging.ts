import type { Wire } from '../wire-shapes.ts';
import { type Args, Refusal } from './method.ts';

const MAX_PAGE_SIZE = 1000;

export function pageSize({ limit }: Args, usual: number): number {
  return Math.min(Number(limit) > 0 ? Math.ceil(Number(limit)) : usual, MAX_PAGE_SIZE);
}

export function cursorPosition({ cursor }: Args): number | undefined {
  if (!cursor) return undefined;
  const position = /^next:(\d+)$/.exec(Buffer.from(cursor, 'base64').toString())?.[1];
  if (position === undefined) throw new Refusal('invalid_cursor');
  return Number(position);
}

export function cursorTo(position: number | undefined): Wire {
  return { response_metadata: { next_cursor: position === undefined ? '' : btoa(`next:${position}`) } };
}

export function pageOf<Item>(items: Item[], args: Args): { page: Item[]; cursor: Wire } {
  const start = cursorPosition(args) ?? 0;
  const end = start + pageSize(args, 100);
  return { page: items.slice(start, end), cursor: cursorTo(end < items.length ? end : undefined) };
}
