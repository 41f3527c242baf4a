import { mapStrings } from '@onedoor/config';

/** Shorter values, such as the "ollama" that some servers take as a key, are words that must stay readable. */
const MIN_CREDENTIAL_LENGTH = 8;

/** Keeps a run's credentials out of all that it reports, since providers and tools echo them in errors. */
export class Redactor {
  readonly #credentials: string[] = [];

  add(credential: string): void {
    if (credential.length >= MIN_CREDENTIAL_LENGTH) this.#credentials.push(credential, encodeURIComponent(credential));
  }

  clean<Value>(value: Value): Value {
    if (this.#credentials.length === 0) return value;
    return mapStrings(value, (text) =>
      this.#credentials.reduce((clean, secret) => clean.replaceAll(secret, '[redacted]'), text),
    );
  }
}
