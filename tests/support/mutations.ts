import fc from 'fast-check';

const nested = (open, inner, close, depth) => open.repeat(depth) + inner + close.repeat(depth);

/** As JSON, since some could not be written from a value. None is an address. */
const ODD_VALUES = {
  ...Object.fromEntries(
    [
      ...['null', 'true', 'false', '0', '-1', '0.5', '1e999', '9007199254740991', '[]', '{}', '[null]', '[{}]'],
      ...['""', '" "', '"/"', '".."', '"\\u0000"', '"\\ud83d"', '"constructor"', '"__proto__"', '"{{ x }}<!here>"'],
      ...['"999999999999.000000"', '"0.0"', '"+275760-09-13T00:00:00Z"'],
      ...['{"__proto__":{"polluted":true}}', '{"toString":1,"valueOf":1}'],
    ].map((json) => [json, json]),
  ),
  long: JSON.stringify('é'.repeat(240)),
  huge: JSON.stringify('<@😀\n'.repeat(20_000)),
  'nested list': nested('[', '', ']', 150),
  'deep list': nested('[', '', ']', 30_000),
  'deep blocks': nested('[{"type":"rich_text_quote","elements":', '[]', '}]', 4000),
};
const SUFFIXES = ['\0', '\ud83d', '\n', '/', 'x'.repeat(230), 'x'.repeat(3000)];
/** Most change how a payload is read. */
const KEYS =
  '__proto__ type subtype bot_id thread_ts files indent offset elements command chat message slashCommand matchedUrl';

const at = fc.nat(9999);
const odd = fc.constantFrom(...Object.keys(ODD_VALUES));
const mutation = fc.oneof(
  fc.record({ at, drop: fc.constant(true) }),
  { arbitrary: fc.record({ at, replace: odd }), weight: 4 },
  fc.record({ at, suffix: fc.nat(SUFFIXES.length - 1) }),
  fc.record({ at, addKey: fc.constantFrom(...KEYS.split(' ')), value: odd }),
);

/** Picks one of these payloads, by name, and up to three mutations of it. */
export const mutantsOf = (names) =>
  fc.noBias(
    fc.record({ name: fc.constantFrom(...names), mutations: fc.array(mutation, { minLength: 1, maxLength: 3 }) }),
  );

const isContainer = (value) => typeof value === 'object' && value !== null;
const sizeOf = (value) => (isContainer(value) ? Object.values(value).reduce((sum, one) => sum + sizeOf(one), 1) : 1);

/** The JSON of a mutated payload. Pub/Sub's `data` is given as an object, and comes out encoded. */
export function mutate(payload, mutations) {
  const size = sizeOf(payload);
  let count = 0;
  const write = (value) => {
    const index = count++;
    const { drop, replace, suffix, addKey, value: added } = mutations.find((one) => one.at % size === index) ?? {};
    if (replace) return ODD_VALUES[replace];
    if (drop) return undefined;
    if (!isContainer(value))
      return JSON.stringify(typeof value === 'string' ? value + (SUFFIXES[suffix] ?? '') : value);
    if (Array.isArray(value)) return `[${value.map(write).filter(Boolean)}]`;
    const fields = Object.entries(value).flatMap(([key, inner]) => {
      const json = write(inner);
      const encoded = json && key === 'data' && isContainer(inner) ? `"${Buffer.from(json).toString('base64')}"` : json;
      return encoded ? `${JSON.stringify(key)}:${encoded}` : [];
    });
    return `{${[...fields, ...(addKey ? [`"${addKey}":${ODD_VALUES[added]}`] : [])]}}`;
  };
  return write(payload) ?? 'null';
}
