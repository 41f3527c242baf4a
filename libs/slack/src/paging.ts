import type { WebAPICallResult, WebClient } from '@slack/web-api';
import { patiently } from './patiently.ts';

/** Each page of a listing. The client's own `paginate` would give up at the first 429. */
export async function* pagesOf<Page>(
  client: WebClient,
  method: string,
  query: { limit: number } & Record<string, unknown>,
  signal: AbortSignal,
): AsyncGenerator<Partial<Page> & WebAPICallResult> {
  let cursor: string | undefined;
  do {
    const page = await patiently(() => client.apiCall(method, { ...query, cursor }), signal);
    yield page as Partial<Page> & WebAPICallResult;
    cursor = page.response_metadata?.next_cursor;
  } while (cursor);
}
