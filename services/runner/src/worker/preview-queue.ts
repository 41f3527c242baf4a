import type { HostCalls } from '../protocol.ts';

const WINDOW_MS = 40;
/** 250 a second. Each piece costs the host, NATS and the outbox some work, however short it is. */
export const PIECES_PER_WINDOW = 10;

type Host = Pick<HostCalls, 'preview'>;
type Piece = Parameters<Host['preview']>[0];

/**
 * Passes on what all of a worker's runs write, at a bounded rate. Below it a piece goes at once. Above it the runs take
 * turns, each with all that it wrote meanwhile, so that many streams cannot keep new turns waiting.
 */
export class PreviewQueue {
  /** In the order in which they began to wait. */
  readonly #waiting = new Map<Host, Piece>();
  #sent = 0;
  #timer: NodeJS.Timeout | undefined;

  write(host: Host, piece: Piece): void {
    const earlier = piece.afresh ? undefined : this.#waiting.get(host);
    this.#waiting.set(host, earlier ? { ...earlier, text: earlier.text + piece.text } : piece);
    this.#send();
  }

  /** For a run that has ended. */
  forget(host: Host): void {
    this.#waiting.delete(host);
  }

  #send(): void {
    for (const [host, piece] of this.#waiting) {
      if (this.#sent === PIECES_PER_WINDOW) return;
      this.#sent++;
      this.#waiting.delete(host);
      host.preview(piece).catch(() => {});
      this.#timer ??= setTimeout(() => {
        [this.#timer, this.#sent] = [undefined, 0];
        this.#send();
      }, WINDOW_MS);
    }
  }
}
