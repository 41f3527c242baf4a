// JSON.stringify writes NUL and lone surrogates, and no other character that Postgres refuses, as these escapes.
// The first branch steps over an escaped backslash, so that the text `\u0000` is left alone.
const ESCAPE = /\\\\|\\u(?:0000|d[89a-f][0-9a-f]{2})/g;
const SUSPECT = /\\u(?:0000|d[89a-f])/;

/** Replaces what Postgres cannot store, in the output of JSON.stringify, with U+FFFD. */
export function cleanJson(json: string): string {
  return SUSPECT.test(json) ? json.replace(ESCAPE, (found) => (found.length === 2 ? found : '\ufffd')) : json;
}
