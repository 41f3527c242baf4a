import {
  type UseMutationResult,
  type UseQueryResult,
  useInfiniteQuery,
  useMutation,
  useQuery,
} from '@tanstack/react-query';
import { useEffect } from 'react';
import { queryClient, request, withQuery } from './client.ts';
import type { LoginView } from './types.ts';

export const LIVE_MS = 3000;
/** A search may give short pages. This many are followed before the person is asked whether to go on. */
const PAGES_FOLLOWED = 25;
const ENOUGH_ITEMS = 20;

export function useResource<Value>(path: string | undefined, everyMs?: number): UseQueryResult<Value> {
  return useQuery({
    queryKey: [path],
    queryFn: () => request<Value>('GET', path ?? ''),
    enabled: path !== undefined,
    refetchInterval: everyMs,
  });
}

export interface List<Item> {
  /** Undefined until the first page has come. */
  items: Item[] | undefined;
  error: Error | null;
  busy: boolean;
  more: (() => void) | undefined;
}

export function useList<Item>(path: string, everyMs?: number): List<Item> {
  const { data, error, hasNextPage, isFetching, isFetchingNextPage, fetchNextPage } = useInfiniteQuery({
    queryKey: [path, 'pages'],
    queryFn: ({ pageParam }) =>
      request<{ items: Item[]; next_cursor: string | null }>('GET', withQuery(path, { cursor: pageParam })),
    initialPageParam: '',
    getNextPageParam: (page) => page.next_cursor,
    // A refresh asks for every page again.
    refetchInterval: ({ state }) => (state.data?.pages.length ?? 0) <= 3 && (everyMs ?? false),
  });
  const items = data?.pages.flatMap((page) => page.items);
  const pages = data?.pages.length ?? 0;
  const isShort = (items?.length ?? 0) < ENOUGH_ITEMS || data?.pages.at(-1)?.items.length === 0;
  const follows = hasNextPage && !error && isShort && pages % PAGES_FOLLOWED !== 0;
  useEffect(() => {
    if (follows && pages > 0 && !isFetching) void fetchNextPage();
  }, [follows, pages, isFetching, fetchNextPage]);
  return { items, error, busy: follows || isFetchingNextPage, more: hasNextPage ? () => fetchNextPage() : undefined };
}

/** A change, after which all that is on the screen is read again. */
export function useAction<Input = void, Answer = unknown>(
  act: (input: Input) => Promise<Answer>,
): UseMutationResult<Answer, Error, Input> {
  return useMutation({ mutationFn: act, onSettled: () => void queryClient.invalidateQueries() });
}

export function useYou(): NonNullable<LoginView['you']> {
  const { data } = useQuery({
    queryKey: ['/login'],
    queryFn: () => request<LoginView>('GET', '/login'),
    refetchOnMount: false,
  });
  return data?.you ?? { name: '', kind: 'person', admin: false };
}
