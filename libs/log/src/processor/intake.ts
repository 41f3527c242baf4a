import { compileWhenHot, Envelope, type ServiceName } from '@onedoor/contracts';
import { z } from 'zod';
import { cleanJson } from '../clean-json.ts';
import {
  lastSequenceOf,
  type Positions,
  parseCommit,
  refuseNewerFormat,
  requireNoHole,
  withoutEvents,
} from '../commit.ts';
import type { Log } from '../connect.ts';
import type { Strikes } from '../record/strikes.ts';
import { COMMANDS, commandSubject, EVENTS, eventSubject } from '../streams.ts';
import { readSubject } from '../subject-reader.ts';
import { type Entry, rejection } from './decide-batch.ts';
import type { Rules } from './service.ts';

const MAX_BATCH_ENTRIES = 500;
const MAX_BATCH_CHARACTERS = 512 * 1024;

const CompiledEnvelope = compileWhenHot(Envelope);
const CommandBatch = z.object({ v: z.number(), commands: z.array(z.unknown()) });

/** The last sequence of each subject that a service reads. */
export type Heads = Map<ServiceName | 'commands', number>;

interface Arrival {
  entries: Entry[];
  source: 'commands' | 'events';
  characters: number;
  advance(positions: Positions): Positions;
}

export async function headsOf(log: Log, rules: Rules): Promise<Heads> {
  const heads: Heads = new Map([['commands', await lastSequenceOf(log, COMMANDS, commandSubject(rules.name))]]);
  for (const service of followedBy(rules)) heads.set(service, await lastSequenceOf(log, EVENTS, eventSubject(service)));
  return heads;
}

function followedBy(rules: Rules): ServiceName[] {
  return Object.keys(rules.follows) as ServiceName[];
}

/** Reads a service's commands and the events that it follows, at most one batch ahead of its decisions. */
export class Intake {
  /** How far the entries that were taken reach. */
  positions: Positions;
  /** The size of all that was taken, leaving out empty commits, so that two followers do not answer each other's. */
  readonly taken = { commands: 0, events: 0 };
  readonly #log: Log;
  readonly #rules: Rules;
  readonly #strikes: Strikes;
  readonly #signal: AbortSignal;
  readonly #wake: () => void;
  #arrivals: Arrival[] = [];
  #entries = 0;
  #characters = 0;
  #waitingForRoom: (() => void)[] = [];

  constructor(log: Log, rules: Rules, from: Positions, how: { strikes: Strikes; signal: AbortSignal; wake(): void }) {
    this.#log = log;
    this.#rules = rules;
    this.positions = from;
    this.#strikes = how.strikes;
    this.#signal = how.signal;
    this.#wake = how.wake;
    how.signal.addEventListener('abort', () => this.#makeRoom());
  }

  /** Commands wait until the followed events have reached `heads`, so that none is decided on stale facts. */
  async read(heads: Heads): Promise<void> {
    const readers: Promise<void>[] = [];
    for (const service of followedBy(this.#rules)) {
      await new Promise<void>((reached, fail) => {
        const reader = this.#follow(service, heads.get(service) ?? 0, reached);
        reader.then(reached, fail);
        readers.push(reader);
      });
    }
    await Promise.all([...readers, this.#readCommands()]);
  }

  hasArrivals(): boolean {
    return this.#arrivals.length > 0;
  }

  hasReached(heads: Heads): boolean {
    const { commands, followed } = this.positions;
    return [...heads].every(
      ([name, head]) => (name === 'commands' ? commands : (followed[name]?.sequence ?? 0)) >= head,
    );
  }

  take(): Entry[] {
    const arrivals = this.#arrivals;
    for (const { advance, source, characters } of arrivals) {
      this.positions = advance(this.positions);
      this.taken[source] += characters;
    }
    this.#makeRoom();
    return arrivals.flatMap((arrival) => arrival.entries);
  }

  #makeRoom(): void {
    this.#arrivals = [];
    this.#entries = 0;
    this.#characters = 0;
    for (const resume of this.#waitingForRoom.splice(0)) resume();
  }

  async #add(arrival: Arrival): Promise<void> {
    this.#arrivals.push(arrival);
    this.#entries += arrival.entries.length;
    this.#characters += arrival.characters;
    this.#wake();
    const full = this.#entries >= MAX_BATCH_ENTRIES || this.#characters >= MAX_BATCH_CHARACTERS;
    if (full && !this.#signal.aborted) await new Promise<void>((resume) => this.#waitingForRoom.push(resume));
  }

  async #readCommands(): Promise<void> {
    const from = {
      stream: COMMANDS,
      subject: commandSubject(this.#rules.name),
      afterSequence: this.positions.commands,
    };
    for await (const { sequence, json } of readSubject(this.#log, from, this.#signal)) {
      await this.#add({
        entries: parseCommands(this.#rules, sequence, json),
        source: 'commands',
        characters: json.length,
        advance: (positions) => ({ ...positions, commands: sequence }),
      });
    }
  }

  async #follow(service: ServiceName, head: number, onHead: () => void): Promise<void> {
    let previous = this.positions.followed[service] ?? { sequence: 0, counter: 0 };
    if (previous.sequence >= head) onHead();
    const types = new Set(this.#rules.follows[service]);
    const only = this.#rules.followsOnlyWith?.[service];
    const marker = new RegExp(`"type":"(?:${[...types].join('|')})"`);
    const from = { stream: EVENTS, subject: eventSubject(service), afterSequence: previous.sequence };
    for await (const { sequence, json } of readSubject(this.#log, from, this.#signal)) {
      // Most commits hold nothing for a given follower, and a search is far cheaper than a parse.
      const commit = parseCommit(
        sequence,
        (only ? json.includes(only) : marker.test(json)) ? json : withoutEvents(json),
      );
      requireNoHole(service, previous, commit);
      const position = { sequence, counter: commit.counter };
      previous = position;
      await this.#add({
        entries: this.#strikes
          .applyTo(commit)
          .events.filter((event) => types.has(event.type))
          .map((event) => ({ trace: event.trace, input: { kind: 'event', from: service, event } })),
        source: 'events',
        characters: json.endsWith('"events":[]}') ? 0 : json.length,
        advance: (positions) => ({ ...positions, followed: { ...positions.followed, [service]: position } }),
      });
      if (sequence >= head) onHead();
    }
  }
}

function parseCommands(rules: Rules, sequence: number, json: string): Entry[] {
  let batch: z.infer<typeof CommandBatch>;
  try {
    batch = CommandBatch.parse(JSON.parse(cleanJson(json)));
  } catch {
    return [{ input: rejection(`Message ${sequence} of ${COMMANDS} is not a batch of commands`) }];
  }
  refuseNewerFormat(batch.v, `Message ${sequence} of ${COMMANDS}`);
  return batch.commands.map((raw): Entry => {
    const envelope = CompiledEnvelope.safeParse(raw);
    if (!envelope.success) return { input: rejection(envelope.error) };
    const body = rules.commands.safeParse(envelope.data.body);
    return {
      envelope: envelope.data,
      trace: envelope.data.trace,
      input: body.success ? { kind: 'command', command: body.data } : rejection(body.error),
    };
  });
}
