import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { PIECES_PER_WINDOW, PreviewQueue } from './preview-queue.ts';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

function newHost() {
  const pieces = [];
  return { pieces, preview: async (piece) => void pieces.push(piece) };
}

function fullQueue() {
  const queue = new PreviewQueue();
  for (let n = 0; n < PIECES_PER_WINDOW; n++) queue.write(newHost(), { text: '.', afresh: true });
  return queue;
}

test('a piece goes at once while few runs write', () => {
  const host = newHost();
  new PreviewQueue().write(host, { text: 'Hello', afresh: true });
  expect(host.pieces).toEqual([{ text: 'Hello', afresh: true }]);
});

test('many runs take turns, and each gets all of its text through, in order', () => {
  const queue = fullQueue();
  const hosts = Array.from({ length: 3 * PIECES_PER_WINDOW }, newHost);
  for (const text of 'abc') for (const host of hosts) queue.write(host, { text, afresh: text === 'a' });
  vi.advanceTimersToNextTimer();
  expect(hosts.filter(({ pieces }) => pieces.length > 0)).toEqual(hosts.slice(0, PIECES_PER_WINDOW));
  vi.runAllTimers();
  for (const { pieces } of hosts) expect(pieces).toEqual([{ text: 'abc', afresh: true }]);
});

test('what waits is dropped when its answer starts afresh, or its run ends', () => {
  const [queue, restarted, ended] = [fullQueue(), newHost(), newHost()];
  queue.write(restarted, { text: 'old', afresh: false });
  queue.write(restarted, { text: 'new', afresh: true });
  queue.write(ended, { text: 'late', afresh: true });
  queue.forget(ended);
  vi.runAllTimers();
  expect([restarted.pieces, ended.pieces]).toEqual([[{ text: 'new', afresh: true }], []]);
});
