import type { World } from './world.ts';

export interface Request<Body> {
  /** What the route's pattern captured. */
  name: string;
  query: Record<string, string | undefined>;
  body: Body;
  /** Aborted when the client has gone. */
  signal: AbortSignal;
}

export interface Route {
  /** As tests name it, such as `messages.create`. */
  method: string;
  verb: string;
  path: RegExp;
  /** Any one of these is enough. */
  scopes: string[];
  /** The space's quota that it spends. */
  quota?: 'write' | 'read';
  handle(world: World, request: Request<never>): unknown;
}

/** In `call`, such as `GET /v1/(spaces/*)`, a star is one segment, and brackets capture the name. */
export function route<Body>(
  method: string,
  call: string,
  access: Pick<Route, 'scopes' | 'quota'>,
  handle: (world: World, request: Request<Body>) => unknown,
): Route {
  const [verb = '', path = ''] = call.split(' ');
  return { method, verb, path: new RegExp(`^${path.replaceAll('*', '[^/:]+')}$`), ...access, handle };
}

/** Google leaves out an empty list, and may give fewer items than were asked for. */
export function pageOf(key: string, items: unknown[], { pageSize, pageToken }: Request<unknown>['query']): object {
  const start = Number(pageToken ?? 0);
  const end = start + Math.min(Number(pageSize ?? 25), 500);
  const page = items.slice(start, end);
  return { [key]: page.length > 0 ? page : undefined, nextPageToken: end < items.length ? String(end) : undefined };
}
