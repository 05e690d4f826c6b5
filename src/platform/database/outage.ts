import { CommitUnknown } from './store.ts';

/** Socket errors, Postgres's "shutting down", "too many connections" and "lock timeout", and Prisma's names for them. */
const CODES = /^(E(CONN|PIPE|TIMEDOUT|HOSTUNREACH|NOTFOUND|AI_AGAIN)|08|53300|55P03|57P|P10(0[128]|17)|P20(24|28|37))/;
/** pg gives these no code. */
const MESSAGES = /Connection terminated|timeout exceeded when trying to connect|Query read timeout|not queryable/;
/** What Prisma's driver calls a broken socket. */
const KINDS = ['ConnectionClosed', 'DatabaseNotReachable', 'SocketTimeout'];

interface Failure extends Error {
  code?: string;
  /** Prisma has one code for every raw query that fails, and keeps the cause here. */
  meta?: { driverAdapterError?: { cause: { kind: string; originalCode?: string } } };
}

/** Whether an error means that Postgres is away for now, so that the caller should try again. */
export function isOutage(error: Failure): boolean {
  const { kind = '', originalCode = '' } = error.meta?.driverAdapterError?.cause ?? {};
  const coded = CODES.test(error.code ?? '') || CODES.test(originalCode);
  return error instanceof CommitUnknown || coded || KINDS.includes(kind) || MESSAGES.test(error.message);
}
