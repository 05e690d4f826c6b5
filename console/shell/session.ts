import { useQuery } from '@tanstack/react-query';
import { type Failure, read, write } from '../api/client.ts';
import { cache, SESSION } from '../api/hooks.ts';
import type { Session } from './shop.ts';

/** Nothing that one person read is left for the next. */
export function enter(session: Session | null): void {
  cache.removeQueries({ queryKey: ['api'] });
  cache.setQueryData(SESSION, session);
}

export async function signOut(): Promise<void> {
  await write('DELETE /session', '');
  enter(null);
}

/** Null for a stranger. */
export const useWhoIsHere = () =>
  useQuery({
    queryKey: SESSION,
    queryFn: ({ signal }) =>
      read('GET /session', '', {}, signal).catch((error: Failure) => {
        if (error.status === 401) return null;
        throw error;
      }),
  });
