import { setTimeout as sleep } from 'node:timers/promises';
import {
  NO_PROGRESS,
  type PostResult,
  type Preview,
  type PreviewFacts,
  type PreviewPost,
  type Previews,
  runnerSubjects,
  withPreview,
} from '@onedoor/contracts';
import type { Log } from '@onedoor/log';
import type { Pacer } from './pacer.ts';
import { type Policy, SETTLE_MS } from './policy.ts';
import { presentable } from './presentable.ts';

/** Slack drops a status after two minutes. */
const STATUS_RENEWAL_MS = 90_000;
const ADMISSION_RETRY_MS = 1000;

export interface Surroundings {
  log: Log;
  policy: Policy;
  pacer: Pacer;
  previews: Previews;
}

/** Follows one run as it writes, and makes the calls that are not recorded: its status, and its preview's edits. */
export class LiveReply {
  readonly #facts: PreviewFacts;
  readonly #around: Surroundings;
  readonly #unsubscribe: () => void;
  readonly #ending = new AbortController();
  #progress = NO_PROGRESS;
  #onProgress = (): void => {};
  #shown = '';
  #editing: Promise<unknown> = Promise.resolve();
  #status: { call: Promise<void>; timer: NodeJS.Timeout } | undefined;

  constructor(facts: PreviewFacts, around: Surroundings) {
    this.#facts = facts;
    this.#around = around;
    const { nats } = around.log;
    const subscription = nats.subscribe(runnerSubjects.preview(facts.runId), {
      callback: (error, message) => {
        if (error) return;
        this.#progress = withPreview(this.#progress, message.json<Preview>());
        this.#onProgress();
      },
    });
    this.#unsubscribe = () => subscription.unsubscribe();
    nats.publish(runnerSubjects.repeatPreview, facts.runId);
  }

  showStatus(): void {
    if (this.#status) return;
    const { to, author } = this.#facts;
    const { pacer, previews } = this.#around;
    const set = async (): Promise<void> => (pacer.isGivingWay ? undefined : previews.setWorking?.(to, author, true));
    const status = { call: set(), timer: setInterval(() => (status.call = set()), STATUS_RENEWAL_MS) };
    this.#status = status;
  }

  /** Gives false if it ends before there is something to show, and room to show it. */
  async untilReady(): Promise<boolean> {
    const { pacer, policy } = this.#around;
    while (await this.#untilChanged()) {
      if (pacer.admit(policy.previewsPerMinute())) return true;
      // Without looking at the text again, which means parsing it.
      do await this.#wait(ADMISSION_RETRY_MS);
      while (!this.#ending.signal.aborted && !pacer.hasRoom(policy.previewsPerMinute()));
    }
    return false;
  }

  async open(startByMs: number): Promise<PostResult> {
    const post = this.#post();
    if (!likenessOf(post)) return { kind: 'not-sent', cause: 'The answer started afresh.' };
    return this.#noted(post, await this.#around.previews.open(post, startByMs));
  }

  find(sinceMs: number): Promise<PostResult> {
    return this.#around.previews.find(this.#post(), sinceMs);
  }

  /** Keeps the message up with the run, until either ends. */
  async follow(messageId: string): Promise<void> {
    const { pacer, previews } = this.#around;
    while (await this.#untilChanged()) {
      await this.#wait(pacer.book(previews.intervalMs(this.#facts.to, messageId)));
      const post = this.#post();
      if (this.#ending.signal.aborted || pacer.isGivingWay || !likenessOf(post)) continue;
      const edit = previews.update(post, messageId);
      this.#editing = edit.then(({ kind }) => (kind === 'unknown' ? sleep(SETTLE_MS) : undefined));
      const { kind } = this.#noted(post, await edit);
      await this.#editing;
      if (kind === 'refused' || kind === 'too-long' || kind === 'bad-content') return;
    }
  }

  /** Resolves once no edit is on its way, since one that landed late would undo the answer. */
  async end(): Promise<void> {
    if (!this.#ending.signal.aborted) {
      this.#ending.abort();
      this.#onProgress();
      this.#unsubscribe();
      clearInterval(this.#status?.timer);
      const { to, author } = this.#facts;
      void this.#status?.call.then(() => this.#around.previews.setWorking?.(to, author, false));
    }
    await this.#editing;
  }

  #post(): PreviewPost {
    const { previewId: id, to, author, reader } = this.#facts;
    return { id, to, author, reader, format: 'markdown', ...presentable(this.#progress, to, this.#around.policy) };
  }

  #noted(post: PreviewPost, result: PostResult): PostResult {
    if (result.kind === 'sent') this.#shown = likenessOf(post);
    if (result.kind === 'rate-limited') this.#around.pacer.giveWay(result.retryAfterMs);
    return result;
  }

  async #untilChanged(): Promise<boolean> {
    while (!this.#ending.signal.aborted) {
      const likeness = likenessOf(this.#post());
      if (likeness && likeness !== this.#shown) return true;
      await new Promise<void>((resume) => (this.#onProgress = resume));
    }
    return false;
  }

  #wait(durationMs: number): Promise<void> {
    return sleep(durationMs, undefined, { signal: this.#ending.signal }).catch(() => {});
  }
}

/** Empty when there is nothing to show. */
function likenessOf({ text, tools }: PreviewPost): string {
  return text + tools.map(({ status }) => `\0${status}`).join('');
}
