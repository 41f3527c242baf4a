import type { Pool } from 'undici';

/** Gives the body of a 200 or a 201, and throws on anything else. `dispatch` spares the streams that `request` makes. */
export function post(
  pool: Pool,
  path: string,
  headers: Record<string, string>,
  body: string | Uint8Array,
): Promise<string> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let status = 0;
    pool.dispatch(
      { method: 'POST', path, headers, body },
      {
        onRequestStart() {},
        onResponseStart(_controller, statusCode) {
          status = statusCode;
        },
        onResponseData: (_controller, chunk) => void chunks.push(chunk),
        onResponseEnd() {
          const text = Buffer.concat(chunks).toString();
          if (status === 200 || status === 201) resolve(text);
          else reject(new Error(`POST ${path} got HTTP ${status}: ${text.slice(0, 500)}`));
        },
        onResponseError: (_controller, error) => reject(error),
      },
    );
  });
}
