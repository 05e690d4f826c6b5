import type { z } from 'zod';
import type { Account } from './account.ts';
import { invalid } from './errors.ts';

export interface Context {
  account: Account;
  /** The `:id` in the path, if it has one. */
  id: string;
  query: Record<string, string | undefined>;
  /** An injected fault asks for a 202. */
  leavePending: boolean;
}

export interface Outcome {
  data: unknown;
  /** By default, 201 for a POST that makes something and 200 for the rest. */
  status?: number;
  meta?: object;
  /** The reply waits for this. */
  after?: Promise<unknown>;
}

export interface Route {
  method: 'GET' | 'POST';
  path: string;
  serve(data: unknown, context: Context): Outcome;
}

export const get = (path: string, work: (context: Context) => Outcome): Route => ({
  method: 'GET',
  path,
  serve: (_data, context) => work(context),
});

/** `schema` reads the body's `data`. The work refuses by throwing an ApiError. */
export const post = <T>(path: string, schema: z.ZodType<T>, work: (data: T, context: Context) => Outcome): Route => ({
  method: 'POST',
  path,
  serve(data, context) {
    const parsed = schema.safeParse(data ?? {}, { reportInput: true });
    if (parsed.success) return { status: path.includes('/actions/') ? 200 : 201, ...work(parsed.data, context) };
    const [issue] = parsed.error.issues;
    const code = issue?.input === undefined ? 'validation_required' : 'validation_format';
    throw invalid(code, `Field '${issue?.path.join('/')}': ${issue?.message}`);
  },
});

/** One page of a list. */
export function pageOf<T extends { id: string }>(items: T[], { limit = '50', after }: Context['query']): Outcome {
  const size = Math.min(Number(limit) || 50, 200);
  const rest = items.slice(items.findIndex(({ id }) => id === after) + 1);
  const data = rest.slice(0, size);
  return { data, meta: { limit: size, before: null, after: rest.length > size ? data.at(-1)?.id : null } };
}
