import { MAX_ANSWER_BYTES } from '@onedoor/contracts';
import type { Execution } from '../../worker/execution.ts';
import { tooLarge } from './faults.ts';

/** The passages of an answer as they arrive, by id. It keeps the preview up, and refuses to grow past the limit. */
export class AnswerText {
  readonly #passages = new Map<string, string>();
  readonly #openPreview: Execution['openPreview'];
  #show: ((text: string) => void) | undefined;
  #lastId: string | undefined;
  #bytes = 0;

  constructor({ openPreview }: Pick<Execution, 'openPreview'>) {
    this.#openPreview = openPreview;
  }

  add(id: string, text: string): void {
    if (text === '') return;
    this.#bytes += Buffer.byteLength(text);
    checkSize(this.#bytes);
    const before = this.#passages.get(id);
    this.#passages.set(id, (before ?? '') + text);
    this.#show ??= this.#openPreview();
    if (before === undefined) {
      this.#show(this.#lastId === undefined ? text : `\n\n${text}`);
      this.#lastId = id;
    } else if (id === this.#lastId) this.#show(text);
  }

  /** The preview stops following a passage that is rewritten, and the final answer puts it right. */
  replace(id: string, text: string): void {
    const before = this.#passages.get(id) ?? '';
    if (text.startsWith(before)) {
      this.add(id, text.slice(before.length));
      return;
    }
    this.#bytes += Buffer.byteLength(text) - Buffer.byteLength(before);
    checkSize(this.#bytes);
    this.#passages.set(id, text);
    if (id === this.#lastId) this.#lastId = '';
  }

  /** Shown until the answer itself begins. */
  showProgress(text: string): void {
    if (text && !this.#show) this.#openPreview()(text);
  }
}

export function checkSize(answerBytes: number): void {
  if (answerBytes > MAX_ANSWER_BYTES) throw tooLarge('answer is over the limit of 1 MB');
}

export function paragraphs(texts: (string | undefined)[]): string {
  return texts.filter((text) => text?.trim()).join('\n\n');
}

export function jsonBlock(value: unknown): string {
  // Escaped as JSON allows, so that no value can close the fence.
  return `\`\`\`json\n${JSON.stringify(value ?? null, null, 2).replaceAll('`', '\\u0060')}\n\`\`\``;
}
