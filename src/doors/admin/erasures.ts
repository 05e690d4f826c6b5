import { z } from 'zod';
import { emailAddress } from '../../authority/directory-editing.ts';
import { erase } from '../../upkeep/erasure/erasing.ts';
import type { Door } from '../door.ts';
import { described, inShop, SHOP, takeKey } from './route.ts';

// The address is in the body and not in the answer, so that neither a log nor the audit keeps it.
const erasureRequest = z.strictObject({ email: z.string().trim().pipe(emailAddress) });

const erasureBody = z
  .object({
    sessions: z.int(),
    orders: z.int(),
    credentials: z.int().describe('Their grants, and the keys that acted for them. All are now revoked.'),
    invoices_kept: z.int().describe("These still carry the buyer's name and address."),
  })
  .meta({ id: 'Erasure' });

export type ErasureBody = z.output<typeof erasureBody>;

export const erasureRoutes: Door = async (app, services) => {
  app.post(
    `${SHOP}/erasures`,
    described(
      "Erase a buyer's personal data. Invoices and amounts stay",
      { params: inShop, body: erasureRequest },
      erasureBody,
    ),
    async (request, reply) => {
      await takeKey(services, request, reply, 'erase_buyer');
      const { invoicesKept, ...erased } = await erase(services, request.params.shop, request.body.email);
      return { ...erased, invoices_kept: invoicesKept };
    },
  );
};
