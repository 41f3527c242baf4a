import { setImmediate as nextTurn } from 'node:timers/promises';
import { messageOf } from '@onedoor/contracts';
import { type Logger, meters, startSpan } from '@onedoor/telemetry';
import { appendCommit, newCommitId } from '../commit.ts';
import type { Log } from '../connect.ts';
import { lagMsOf } from '../lag.ts';
import type { Strikes } from '../record/strikes.ts';
import { trimCommands } from '../trim.ts';
import { type Decided, decideBatch, type Entry, rejection } from './decide-batch.ts';
import type { Draft } from './draft.ts';
import { type Heads, headsOf, Intake } from './intake.ts';
import { OpenEffects } from './open-effects.ts';
import { Projector } from './projector.ts';
import type { RowStore } from './row-store.ts';
import type { Performer, Rules } from './service.ts';
import type { Head } from './takeover.ts';
import { Timers } from './timers.ts';
import { startDecisionSpans } from './traces.ts';

const MAX_SLEEP_MS = 60_000;
/** What a successor may have to read again, of inputs that recorded nothing. */
const MAX_UNRECORDED_CHARACTERS = 16 * 1024 * 1024;
/** Commands are also trimmed whenever this share of their stream has been read. */
const TRIM_AT_SHARE = 0.1;

export interface LeaderOptions {
  log: Log;
  rules: Rules;
  store: RowStore;
  performer: Performer;
  head: Head;
  strikes: Strikes;
  trimIntervalMs: number;
  commandsMaxBytes: number;
  logger: Logger;
}

/** One term of one service: take, decide, append, project, react, until anything goes wrong. */
export class Leader {
  readonly #options: LeaderOptions;
  readonly #effects: OpenEffects;
  readonly #projector: Projector;
  readonly #timers: Timers;
  #head: Head;
  #intake: Intake | undefined;
  #results: Entry[] = [];
  #nextTrimMs: number;
  /** How much had been taken at the last commit, and of commands at the last trim. */
  #recorded = 0;
  #trimmed = 0;
  #stopAt: Heads | undefined;
  #resume: (() => void) | undefined;

  constructor(options: LeaderOptions) {
    this.#options = options;
    this.#head = options.head;
    this.#projector = new Projector(options.log, options.store);
    this.#timers = new Timers(options.store, options.rules.tables);
    this.#nextTrimMs = Date.now() + options.trimIntervalMs;
    this.#effects = new OpenEffects(options.rules.name, options.performer, (result, trace) => {
      this.#results.push({ trace, input: { kind: 'result', result } });
      this.#wake();
    });
  }

  /** Returns after `drain()`. Otherwise it throws, and the caller recovers. */
  async lead(term: AbortController, onLeading: () => void): Promise<void> {
    const { log, rules, store, performer } = this.#options;
    const intake = new Intake(log, rules, this.#head.positions, {
      strikes: this.#options.strikes,
      signal: term.signal,
      wake: () => this.#wake(),
    });
    this.#intake = intake;
    term.signal.addEventListener('abort', () => this.#wake());
    try {
      for (const table of rules.tables.filter(({ sparse }) => sparse)) await store.learnKeys(table);
      for (const table of rules.tables.filter(({ effect }) => effect)) {
        this.#effects.match(await store.openRows(table), { resumed: true, position: this.#head.sequence });
      }
      performer.onResumed?.();
      const headsAtStart = await headsOf(log, rules);
      intake.read(headsAtStart).catch((error) => term.abort(error));
      onLeading();

      for (;;) {
        // Lets everything that is ready to arrive join this batch.
        await nextTurn();
        if (Date.now() >= this.#projector.dueAtMs) await this.#projector.flush();
        term.signal.throwIfAborted();
        const saturated = performer.isSaturated?.() ?? false;
        // What was stored before a deadline passed must be seen before that deadline's timer.
        const dueMs = !saturated && intake.hasReached(headsAtStart) ? this.#timers.nextDueMs : Number.POSITIVE_INFINITY;
        await this.#tidy(intake);
        if (this.#results.length > 0 || (!saturated && intake.hasArrivals()) || Date.now() >= dueMs) {
          const timers = Date.now() >= dueMs ? await this.#dueTimers() : [];
          await this.#process([...this.#results.splice(0), ...(saturated ? [] : intake.take()), ...timers], intake);
        } else if (this.#stopAt && intake.hasReached(this.#stopAt) && !performer.isBusy?.()) {
          await this.#recordPositions(intake, 0);
          return await this.#projector.flush();
        } else if (!term.signal.aborted)
          await this.#sleepUntil(Math.min(dueMs, this.#nextTrimMs, this.#projector.dueAtMs));
      }
    } finally {
      this.#effects.close();
    }
  }

  lagMs(): Promise<number> {
    return lagMsOf(this.#options.log, this.#options.rules.name, (this.#intake ?? this.#head).positions);
  }

  /** Ends the term once all that is stored by now has been decided, and the effects in hand are recorded. */
  async drain(): Promise<void> {
    this.#stopAt = await headsOf(this.#options.log, this.#options.rules);
    this.#wake();
  }

  async #process(entries: Entry[], intake: Intake): Promise<void> {
    if (entries.length === 0) return;
    const id = newCommitId();
    const spans = startSpan && startDecisionSpans(this.#options.rules.name, entries);
    const { draft, value: decided } = await this.#decide(entries, id);
    if (decided.eventsAsJson.length > 0)
      await this.#commit(id, decided.eventsAsJson, draft.changes, intake, entries.length);
    else if (entries.some(({ input }) => input.kind === 'due')) this.#timers.pause();
    for (const span of spans ?? []) span.end();
    this.#projector.reply(decided.replies);
  }

  /** An entry that cannot be decided is recorded as rejected, and blocks nothing. */
  async #decide(entries: Entry[], id: string): Promise<{ draft: Draft; value: Decided }> {
    const { rules, store, logger } = this.#options;
    const commit = { id, nowMs: Date.now() };
    for (;;) {
      const drafted = await store.draft((draft) => decideBatch(rules, entries, commit, draft));
      const { failure } = drafted.value;
      if (!failure) return drafted;
      const { entry, error } = failure;
      if (entry.input.kind === 'rejected') throw error;
      // The cause may quote the input, so it goes only into the record.
      const cause = entry.input.kind === 'due' ? messageOf(error) : 'see the input.rejected event';
      logger.error({ input: entry.input.kind, cause }, 'Rejected an input that cannot be decided');
      // A rejected timer would stay due, and be recorded again without end.
      if (entry.input.kind === 'due') {
        entries.splice(entries.indexOf(entry), 1);
        this.#timers.pause();
      } else entry.input = rejection(error);
    }
  }

  async #commit(
    id: string,
    eventsAsJson: string[],
    changes: Draft['changes'],
    intake: Intake,
    entries = 0,
  ): Promise<void> {
    const { log, rules } = this.#options;
    const sinceMs = performance.now();
    const header = { id, counter: this.#head.counter + 1, positions: intake.positions };
    const sequence = await appendCommit(log, rules.name, this.#head.sequence, header, eventsAsJson);
    this.#head = { ...header, sequence };
    this.#recorded = intake.taken.commands + intake.taken.events;
    // The commit is the fact, so effects need not wait for its projection.
    this.#effects.match(changes, { resumed: false, position: sequence });
    this.#projector.add(changes, { sequence, counter: header.counter, commitId: id }, entries);
    meters?.committed(rules.name, eventsAsJson, (performance.now() - sinceMs) / 1000);
    this.#timers.follow(changes);
  }

  async #dueTimers(): Promise<Entry[]> {
    await this.#projector.flush();
    return this.#timers.takeDue();
  }

  /** Inputs that record nothing, such as repeats, are passed by an empty commit. */
  async #recordPositions(intake: Intake, tolerated: number): Promise<void> {
    const { commands, events } = intake.taken;
    if (commands + events - this.#recorded > tolerated) await this.#commit(newCommitId(), [], new Set(), intake);
  }

  /** Commands are dropped only behind a position that a commit holds. */
  async #tidy(intake: Intake): Promise<void> {
    const { log, rules, trimIntervalMs, commandsMaxBytes } = this.#options;
    const trims =
      Date.now() >= this.#nextTrimMs || intake.taken.commands - this.#trimmed > TRIM_AT_SHARE * commandsMaxBytes;
    await this.#recordPositions(intake, trims ? 0 : MAX_UNRECORDED_CHARACTERS);
    if (!trims) return;
    this.#nextTrimMs = Date.now() + trimIntervalMs;
    this.#trimmed = intake.taken.commands;
    await trimCommands(log, rules.name, this.#head.positions.commands);
  }

  async #sleepUntil(atMs: number): Promise<void> {
    const timer = setTimeout(() => this.#wake(), Math.min(Math.max(0, atMs - Date.now()), MAX_SLEEP_MS));
    await new Promise<void>((resume) => (this.#resume = resume));
    clearTimeout(timer);
  }

  #wake(): void {
    this.#resume?.();
  }
}
