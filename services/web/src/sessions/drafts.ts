import { NO_PROGRESS, type Preview, type Progress, runnerSubjects, withPreview } from '@onedoor/contracts';
import type { Log } from '@onedoor/log';
import { LRUCache } from 'lru-cache';

const KEPT_CHARACTERS = 16 * 1024 * 1024;
const ENTRY_OVERHEAD = 2000;

/** The answers in the making, from their start, so that a page that is opened halfway shows all of one. */
export class Drafts {
  readonly #progress = new LRUCache<string, Progress>({
    maxSize: KEPT_CHARACTERS,
    sizeCalculation: ({ text }) => text.length + ENTRY_OVERHEAD,
  });
  readonly #listeners = new Map<string, Set<() => void>>();

  constructor(log: Log) {
    log.nats.subscribe(runnerSubjects.preview('*'), {
      callback: (error, message) => void (error || this.#add(message.subject.split('.').at(-1) ?? '', message.json())),
    });
  }

  textOf({ runId, attempt }: { runId: string; attempt: number }): string {
    const progress = this.#progress.get(runId);
    return progress?.attempt === attempt ? progress.text : '';
  }

  listen(runId: string, listener: () => void): () => void {
    const listeners = this.#listeners.get(runId) ?? new Set();
    this.#listeners.set(runId, listeners.add(listener));
    return () => {
      if (listeners.delete(listener) && listeners.size === 0) this.#listeners.delete(runId);
    };
  }

  #add(runId: string, preview: Preview): void {
    this.#progress.set(runId, withPreview(this.#progress.get(runId) ?? NO_PROGRESS, preview));
    for (const listener of this.#listeners.get(runId) ?? []) listener();
  }
}
