import { keepPreviousData, QueryCache, QueryClient, useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { useShop } from '../shell/shop.ts';
import { type Answer, Failure, type Item, type Parts, type Route, read, urlOf, write } from './client.ts';

const PAGE_ROWS = 25;
const REFRESH_MS = 30_000;

export const SESSION = ['session'];

/** The operator may have been signed out, or given another role. */
function noticeLostAccess(error: unknown): void {
  if (error instanceof Failure && [401, 403].includes(error.status))
    void cache.invalidateQueries({ queryKey: SESSION });
}

export const cache: QueryClient = new QueryClient({
  queryCache: new QueryCache({ onError: noticeLostAccess }),
  defaultOptions: {
    queries: { networkMode: 'always', retry: (failures, error) => failures < 1 && (error as Failure).passing },
    mutations: { networkMode: 'always' },
  },
});

interface Reading {
  enabled?: boolean;
  refetchInterval?: number | false;
  /** Go on showing the last answer while one for other parts is fetched. */
  smooth?: boolean;
}

export function useRead<R extends Route>(route: R, parts?: Parts<R>, { smooth, ...options }: Reading = {}) {
  const shop = useShop().id;
  return useQuery<Answer<R>>({
    queryKey: ['api', urlOf(route, shop, parts)],
    queryFn: ({ signal }) => read(route, shop, parts, signal),
    refetchInterval: REFRESH_MS,
    ...(smooth && { placeholderData: keepPreviousData }),
    ...options,
  });
}

/** A list, a page at a time. Another search starts from its first page. */
export function useList<R extends Route>(route: R, parts: Parts<R> = {}, limit = PAGE_ROWS) {
  const search = urlOf(route, '', parts);
  const [trail, setTrail] = useState({ search, cursors: [] as string[] });
  const cursors = trail.search === search ? trail.cursors : [];
  const query = { ...parts.query, limit, cursor: cursors.at(-1) } as Parts<R>['query'];
  const reading = useRead(route, { ...parts, query }, { smooth: true });
  const page = reading.data as { data: Item<R>[]; next_cursor: string | null; catching_up?: boolean } | undefined;
  const after = reading.isPlaceholderData ? undefined : page?.next_cursor;
  return {
    data: page?.data,
    catchingUp: page?.catching_up,
    error: reading.error,
    refetch: reading.refetch,
    previous: cursors.length > 0 ? () => setTrail({ search, cursors: cursors.slice(0, -1) }) : undefined,
    next: after ? () => setTrail({ search, cursors: [...cursors, after] }) : undefined,
  };
}

/** Writes to the shop in view. Whatever came of it, what is on screen is read again. */
export function useWrite() {
  const shop = useShop().id;
  return async <R extends Route>(route: R, parts?: Parts<R>): Promise<Answer<R>> => {
    try {
      const answer = await write(route, shop, parts);
      await cache.invalidateQueries({ queryKey: ['api'] });
      return answer;
    } catch (error) {
      noticeLostAccess(error);
      void cache.invalidateQueries({ queryKey: ['api'] });
      throw error;
    }
  };
}
