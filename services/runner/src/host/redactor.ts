import { createInterface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';
import { mapStrings } from '@onedoor/config';

/** Shorter values, such as the "ollama" that some servers take as a key, are words that must stay readable. */
const MIN_CREDENTIAL_LENGTH = 8;

/** Of every run that this host has started, since a worker's output belongs to no one run. */
const everyCredential = new Set<string>();

/** Keeps a run's credentials out of all that it reports, since providers and tools echo them in errors. */
export class Redactor {
  readonly #credentials = new Set<string>();

  add(credential: string): void {
    // Line by line, so that a PEM key is found however its line ends are written.
    for (const line of credential.split('\n').map((untrimmed) => untrimmed.trim())) {
      if (line.length < MIN_CREDENTIAL_LENGTH) continue;
      for (const form of [line, encodeURIComponent(line), JSON.stringify(line).slice(1, -1)]) {
        this.#credentials.add(form);
        everyCredential.add(form);
      }
    }
  }

  /** The very same value, if it holds none. */
  clean<Value>(value: Value): Value {
    if (this.#credentials.size === 0) return value;
    let found = false;
    const cleaned = mapStrings(value, (text) => {
      const clean = without(this.#credentials, text);
      found ||= clean !== text;
      return clean;
    });
    return found ? cleaned : value;
  }

  /** For text that is still being written: an end that could grow into a credential is withheld until it cannot. */
  cleanUnfinished(text: string): { clean: string; withheld: string } {
    const credentials = [...this.#credentials];
    let cut = text.length;
    // Moving the cut back to the start of one credential can put it inside another.
    for (let before = -1; cut !== before; ) {
      before = cut;
      for (const credential of credentials) cut = startAcross(credential, text, cut);
    }
    return { clean: without(this.#credentials, text.slice(0, cut)), withheld: text.slice(cut) };
  }
}

/** Where a copy of the credential starts that spans `cut`, or may come to. Otherwise `cut`. */
function startAcross(credential: string, text: string, cut: number): number {
  for (let start = Math.max(0, cut - credential.length + 1); start < cut; start++) {
    if (credential.startsWith(text.slice(start, start + credential.length))) return start;
  }
  return cut;
}

/** Passes on what agents' code prints. */
export function relayRedacted(from: Readable | null, to: Writable): void {
  if (from) createInterface({ input: from }).on('line', (line) => to.write(`${without(everyCredential, line)}\n`));
}

/** The longest goes first, or one that is part of another would leave the rest of that one showing. */
function without(credentials: Set<string>, text: string): string {
  return [...credentials]
    .filter((credential) => text.includes(credential))
    .sort((a, b) => b.length - a.length)
    .reduce((clean, credential) => clean.replaceAll(credential, '[redacted]'), text);
}
