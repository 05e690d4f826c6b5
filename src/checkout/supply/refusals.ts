import { openCase } from '../../orders/cases.ts';
import type { Attempt } from '../attempts.ts';
import type { Context } from '../context.ts';

/** So many refusals in a row are not the buyers' bad luck: a balance has run out, or a credential has lapsed. */
const SUSPICIOUS_RUN = 5;

const runOf = (shopId: string, supplierId: string) => ({ shopId, id: `refusals:${supplierId}` });

export async function noteRefusal(
  context: Context,
  attempt: Attempt,
  supplierId: string,
  cause: string,
): Promise<void> {
  const run = runOf(attempt.shopId, supplierId);
  const { used } = await context.prisma.counter.upsert({
    where: { shopId_id: run },
    create: { ...run, used: 1 },
    update: { used: { increment: 1 } },
  });
  if (Number(used) !== SUSPICIOUS_RUN) return;
  const summary = `${supplierId} has turned down ${SUSPICIOUS_RUN} bookings in a row. The last time: ${cause}`;
  await openCase(context, 'supplier_refusing', { ...attempt, id: `refusals ${attempt.id}` }, summary);
}

export async function noteBooking({ prisma }: Context, shopId: string, supplierId: string): Promise<void> {
  await prisma.counter.deleteMany({ where: runOf(shopId, supplierId) });
}
