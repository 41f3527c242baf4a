import { ByRow, type RowChange } from './draft.ts';
import type { Performer } from './service.ts';

/** Keeps the effects that are running equal to those that the rows call for. */
export class OpenEffects {
  readonly #open = new ByRow<{ id: string; stop: (() => void) | undefined }>();
  readonly #performer: Performer;
  readonly #finish: (result: unknown) => void;

  constructor(performer: Performer, finish: (result: unknown) => void) {
    this.#performer = performer;
    this.#finish = finish;
  }

  match(changes: Iterable<RowChange>, how: { resumed: boolean; position: number }): void {
    const context = { ...how, finish: this.#finish };
    for (const { table, key, row } of changes) {
      if (!table.effect) continue;
      const ofTable = this.#open.of(table);
      const open = ofTable.get(key);
      const effect = row === null ? undefined : table.effect(row);
      if (open?.id === effect?.id) continue;
      open?.stop?.();
      if (effect) ofTable.set(key, { id: effect.id, stop: this.#performer.start(effect, context) });
      else ofTable.delete(key);
    }
  }

  close(): void {
    for (const { stop } of this.#open.values()) stop?.();
    this.#performer.close?.();
  }
}
