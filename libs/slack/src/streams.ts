import type { PreviewPost, ToolProgress } from '@onedoor/contracts';
import { LRUCache } from 'lru-cache';

/** Appends have been refused from 10,600 bytes on. */
const MAX_STREAM_BYTES = 10_000;
const TASK_STATUS = { running: 'in_progress', done: 'complete', failed: 'error' };

/** What a native stream holds, when every call on it is known to have worked. */
export interface Stream {
  /** The text since the answer last started afresh. */
  passage: string;
  /** An earlier passage stands above it, which only an edit can take away. */
  restarted: boolean;
  tools: Record<string, ToolProgress['status']>;
  bytes: number;
}

export const EMPTY_STREAM: Stream = { passage: '', restarted: false, tools: {}, bytes: 0 };

/** By channel and ts. An append has no offset, so a stream that is not here is never appended to, only edited. */
export const openStreams: LRUCache<string, Stream> = new LRUCache({ max: 1000 });

/** The chunks that bring a stream up to date, and what it then holds. Undefined when they would not fit. */
export function extend(
  stream: Stream,
  { text, tools }: Pick<PreviewPost, 'text' | 'tools'>,
): { chunks: object[]; stream: Stream } | undefined {
  const follows = text.startsWith(stream.passage);
  const added = follows ? text.slice(stream.passage.length) : text && `\n\n${text}`;
  const changed = tools.filter(({ id, status }) => stream.tools[id] !== status);
  const chunks = [
    ...(added ? [{ type: 'markdown_text', text: added }] : []),
    ...changed.map(({ id, name, status }) => ({ type: 'task_update', id, title: name, status: TASK_STATUS[status] })),
  ];
  const bytes = stream.bytes + Buffer.byteLength(added + (changed.length > 0 ? JSON.stringify(changed) : ''));
  if (bytes > MAX_STREAM_BYTES) return undefined;
  const statuses = { ...stream.tools, ...Object.fromEntries(changed.map(({ id, status }) => [id, status])) };
  const restarted = stream.restarted || (!follows && text !== '');
  return { chunks, stream: { passage: text || stream.passage, restarted, tools: statuses, bytes } };
}

/** The chunks after which a stream holds exactly this answer, if there are any such. */
export function lastChunks(stream: Stream, text: string): object[] | undefined {
  const ending = extend(stream, { text, tools: [] });
  const isWhole = ending && !ending.stream.restarted && !Object.values(stream.tools).includes('running');
  return isWhole ? ending.chunks : undefined;
}
