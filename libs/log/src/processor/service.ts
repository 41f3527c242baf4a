import type { Outcome, Parser, Recorded, ServiceName } from '@onedoor/contracts';

/** Rows by key. Timers and open effects are functions of a row, so reacting and recovering are the same code. */
export interface Table<Row, Effect = never> {
  name: string;
  /** A row is one piece of work. It keeps the trace in which it was made, for its effects and timers. */
  traced?: boolean;
  /** It has few rows, and is mostly asked for ones that it does not have. */
  sparse?: boolean;
  /** The values of the table's queried columns. */
  columns?(row: Row): Record<string, string | number | null>;
  /** Once this has passed, the row yields a `due` input, whose decision must move or clear it. */
  dueAtMs?(row: Row): number | undefined;
  /** What is open. It is started once for each id, and stopped when the row drops it. */
  effect?(row: Row): (Effect & { id: string }) | undefined;
  /** Whether someone may be waiting to hear that the row changed to this. */
  announce?(row: Row): boolean;
  /** Whether the row's effect reads the tables, which must then not trail the log. */
  isReadNext?(row: Row): boolean;
}

export type AnyTable = Table<unknown, unknown>;

export interface RowReader {
  get<Row>(table: Table<Row, unknown>, key: string): Row | undefined;
  /** For a row that must exist. */
  need<Row>(table: Table<Row, unknown>, key: string): Row;
}

/** Rows are never changed in place: `put` and `patch` replace them. */
export interface Rows extends RowReader {
  put<Row>(table: Table<Row, unknown>, key: string, row: NoInfer<Row>): void;
  patch<Row>(table: Table<Row, unknown>, key: string, change: NoInfer<Partial<Row>>): void;
  delete(table: AnyTable, key: string): void;
}

/** All that a decision may touch. It may be run several times, so it must do nothing else. */
export interface Decision<Event> extends RowReader {
  nowMs: number;
  newId(prefix: string): string;
  /** From 0 up to 1. */
  random(): number;
  /** Records an event and evolves it at once, so that the rest of the decision sees its change. */
  emit(event: Event): void;
  /** For an input that was kept, and is decided only now: the events that follow belong to its trace. */
  resumeTrace(trace: string | undefined): void;
}

export type Input<Command, Result> =
  | { kind: 'command'; command: Command }
  | { kind: 'event'; from: ServiceName; event: Recorded<{ type: string }> }
  | { kind: 'result'; result: Result }
  | { kind: 'due'; table: string; key: string };

/** The pure part of a service. */
export interface Rules<Command = unknown, Event extends { type: string } = { type: string }, Result = unknown> {
  name: ServiceName;
  tables: AnyTable[];
  commands: Parser<Command>;
  events: Parser<Event>;
  /** The types of other services' events that it takes as inputs. */
  follows: Partial<Record<ServiceName, string[]>>;
  /** Text that a service's commit must hold to be of interest, where the types alone would let too much through. */
  followsOnlyWith?: Partial<Record<ServiceName, string>>;
  decide(input: Input<Command, Result>, decision: Decision<Event>): Outcome | undefined;
  /** The only code that changes a row. It reads no clock, config or random source. */
  evolve(event: Recorded<Event>, rows: Rows): void;
}

export interface EffectContext<Result> {
  /** It was open when this leader took over, so it may have been performed already. */
  resumed: boolean;
  /** The commit at which it is open. */
  position: number;
  finish(result: Result): void;
}

/** The impure part of a service, made afresh each time it takes the lead. */
export interface Performer<Effect = unknown, Result = unknown> {
  /** May return a function that stops the effect. */
  start(effect: Effect, context: EffectContext<Result>): (() => void) | undefined;
  /** Every effect that was open at the takeover has been started. */
  onResumed?(): void;
  /** Whether it has too much in hand for more inputs to be taken. */
  isSaturated?(): boolean;
  /** Whether it has work in hand that a clean stop should wait for. */
  isBusy?(): boolean;
  close?(): void;
}

/** One function for each `type` of a union. */
export type Handlers<Union extends { type: string }, Context, Returned> = {
  [Type in Union['type']]: (value: Extract<Union, { type: Type }>, context: Context) => Returned;
};

export type Evolvers<Event extends { type: string }> = {
  [Type in Event['type']]: (event: Recorded<Extract<Event, { type: Type }>>, rows: Rows) => void;
};

export function byType<Union extends { type: string }, Context, Returned>(
  handlers: Record<Union['type'], (value: never, context: Context) => Returned>,
): (value: Union, context: Context) => Returned {
  return (value, context) => handlers[value.type as Union['type']](value as never, context);
}
