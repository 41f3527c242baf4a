/** Undefined for text that is not JSON, which tests send on purpose. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
