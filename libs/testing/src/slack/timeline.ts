import { type Message, toMicroseconds } from './message.ts';

export interface Range {
  /** Both bounds are inclusive. */
  fromMicroseconds: number;
  toMicroseconds: number;
}

/** Messages in ts order. Adding one and reading a page cost the same however many there are. */
export class Timeline {
  readonly messages: Message[] = [];

  add(message: Message): void {
    this.messages.splice(this.#countBefore(toMicroseconds(message.ts)), 0, message);
  }

  remove(message: Message): void {
    const index = this.#countBefore(toMicroseconds(message.ts));
    if (this.messages[index] === message) this.messages.splice(index, 1);
  }

  oldest(range: Range, count: number): Message[] {
    const [start, end] = this.#locate(range);
    return this.messages.slice(start, Math.min(end, start + count));
  }

  newest(range: Range, count: number): Message[] {
    const [start, end] = this.#locate(range);
    return this.messages.slice(Math.max(start, end - count), end).reverse();
  }

  #locate(range: Range): [number, number] {
    return [this.#countBefore(range.fromMicroseconds), this.#countBefore(range.toMicroseconds + 1)];
  }

  #countBefore(microseconds: number): number {
    let low = 0;
    let high = this.messages.length;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (toMicroseconds((this.messages[middle] as Message).ts) < microseconds) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
