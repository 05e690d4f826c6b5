import type { FastifyRequest } from 'fastify';
import { Barred } from '../../authority/callers.ts';
import type { Services } from '../door.ts';
import { checkRateLimit, RATE_LIMITS } from './rate-limits.ts';

/** A call that is turned away at the door reaches no commit, so its line of the trace is written here. */
export async function traceBarred(services: Services, request: FastifyRequest, error: Error): Promise<void> {
  const barred = [error, error.cause].find((each) => each instanceof Barred);
  if (!barred || (await checkRateLimit(request, RATE_LIMITS.deniedRequestTrace, barred.key.id))) return;
  const { id: actor, shopId } = barred.key;
  const { id } = request.params as { id?: string };
  const origin = { actor, operation: barred.tool ?? `${request.method} ${request.routeOptions.url}` };
  // The path is the caller's own word, so the line joins a session only if this shop has it.
  const session = id?.startsWith('cs_') ? await services.journal.latest(id, false).catch(() => undefined) : undefined;
  const line = services.journal.note(origin, shopId, 'refusal', barred, session?.shopId === shopId ? id : undefined);
  await services.store.commit(shopId, [line]).catch((err) => services.log.error({ err }, 'A refusal was not traced'));
}
