import type { Args } from './methods/method.ts';
import { jsonReply, pageReply, type Reply, statusReply } from './reply.ts';

/** With `accept`, the call takes effect before the fault strikes. */
export type Fault =
  | { kind: 'accept-and-drop' | 'accept-and-hang' | 'accept-and-500' | 'drop' }
  | { kind: 'status'; status: number; retryAfterSeconds?: number; accept?: boolean }
  | { kind: 'error'; error: string; accept?: boolean }
  | { kind: 'not-json'; accept?: boolean }
  /** In real time. Without `accept` the call takes effect after the wait, even if the client has given up. */
  | { kind: 'delay'; ms: number; accept?: boolean };

export interface Injection {
  /** A Web API method, or `download` for a file's URL. */
  method: string;
  /** 1 unless given. `Infinity` lasts until it is removed. */
  times?: number;
  when?: (args: Args) => boolean;
  fault: Fault;
}

export class Faults {
  readonly #waiting = new Set<Injection & { times: number }>();

  inject(injection: Injection): () => void {
    const entry = { ...injection, times: injection.times ?? 1 };
    if (entry.times > 0) this.#waiting.add(entry);
    return () => void this.#waiting.delete(entry);
  }

  /** Uses up the oldest injection that matches. */
  take(method: string, args: Args): Fault | undefined {
    for (const entry of this.#waiting) {
      if (entry.method !== method || (entry.when && !entry.when(args))) continue;
      if (--entry.times === 0) this.#waiting.delete(entry);
      return entry.fault;
    }
    return undefined;
  }
}

/** What the client gets under this fault. `perform` carries out the call, and is run at most once. */
export async function suffer(
  fault: Fault,
  perform: () => Reply,
  wait: (durationMs: number) => Promise<boolean>,
): Promise<Reply | 'drop' | 'hang'> {
  const accepted = fault.kind.startsWith('accept-') || ('accept' in fault && fault.accept) ? perform() : undefined;
  switch (fault.kind) {
    case 'drop':
    case 'accept-and-drop':
      return 'drop';
    case 'accept-and-hang':
      return 'hang';
    case 'accept-and-500':
      return statusReply(500);
    case 'status':
      return statusReply(fault.status, fault.retryAfterSeconds);
    case 'error':
      return jsonReply({ ok: false, error: fault.error });
    case 'not-json':
      return pageReply('Something went wrong', 'not_json');
    case 'delay':
      return (await wait(fault.ms)) ? (accepted ?? perform()) : 'drop';
  }
}
