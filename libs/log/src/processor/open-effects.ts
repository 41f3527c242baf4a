import { startSpan, within } from '@onedoor/telemetry';
import { ByRow, type RowChange } from './draft.ts';
import type { EffectContext, Performer } from './service.ts';
import { traceOfRow } from './traces.ts';

type Finish = (result: unknown, trace?: string) => void;

/** Keeps the effects that are running equal to those that the rows call for. */
export class OpenEffects {
  readonly #open = new ByRow<{ id: string; stop: (() => void) | undefined }>();
  readonly #service: string;
  readonly #performer: Performer;
  readonly #finish: Finish;

  constructor(service: string, performer: Performer, finish: Finish) {
    this.#service = service;
    this.#performer = performer;
    this.#finish = finish;
  }

  match(changes: Iterable<RowChange>, how: { resumed: boolean; position: number }): void {
    const context = { ...how, finish: (result: unknown) => this.#finish(result) };
    for (const { table, key, row } of changes) {
      if (!table.effect) continue;
      const ofTable = this.#open.of(table);
      const open = ofTable.get(key);
      const effect = row === null ? undefined : table.effect(row);
      if (open?.id === effect?.id) continue;
      open?.stop?.();
      if (effect) ofTable.set(key, { id: effect.id, stop: this.#start(effect, context, table.name, traceOfRow(row)) });
      else ofTable.delete(key);
    }
  }

  close(): void {
    for (const { stop } of this.#open.values()) stop?.();
    this.#performer.close?.();
  }

  #start(effect: unknown, context: EffectContext<unknown>, table: string, parent?: string): (() => void) | undefined {
    if (!parent) return this.#performer.start(effect, context);
    const span = startSpan?.(`${this.#service} perform ${table}`, { parent });
    const finish = (result: unknown): void => {
      span?.end();
      this.#finish(result, span?.trace ?? parent);
    };
    const stop = within(span, () => this.#performer.start(effect, { ...context, finish }));
    return () => {
      span?.end();
      stop?.();
    };
  }
}
