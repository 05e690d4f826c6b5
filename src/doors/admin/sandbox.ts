import { z } from 'zod';
import { Refusal } from '../../core/refusal.ts';
import { transactOnce } from '../../platform/idempotency.ts';
import { DAY_MS, SECOND_MS } from '../../platform/time.ts';
import type { Door } from '../door.ts';
import { described, originOf, unwrap } from './route.ts';

const move = z.strictObject({
  advance_seconds: z
    .number()
    .min(0)
    .max((3660 * DAY_MS) / SECOND_MS),
});

export const sandboxRoutes: Door = async (app, services) => {
  const options = described(
    'Move business time forward. Sandbox only',
    { body: move },
    z.object({ now: z.iso.datetime() }),
  );
  for (const url of ['/admin/v1/sandbox/clock', '/sandbox/clock']) {
    app.post(url, options, async (request, reply) => {
      if (!services.sandbox) throw new Refusal('not_found', 'not_found', 'The clock moves only in the sandbox.');
      const byMs = Math.round(request.body.advance_seconds * SECOND_MS);
      const origin = originOf(services, request, 'advance_clock');
      const now = unwrap(reply, await transactOnce(services, '', origin, (tx) => services.clock.advance(tx, byMs)));
      await services.clock.sync();
      services.scheduler.runNow();
      return { now };
    });
  }
};
