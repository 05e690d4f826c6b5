import type { ServiceRequest } from '../../../core/booking.ts';
import type { Supplied } from '../../../core/supplied.ts';
import { answered } from '../../../platform/calling.ts';
import type { Rework, Ticketed } from '../../flights.ts';
import type { Reply } from '../../port.ts';
import { type DuffelApi, declined } from '../api.ts';
import { reasonFor } from '../reasons.ts';
import { quoteCancellation } from './cancellations.ts';
import { quoteChange } from './changes.ts';
import { quoteBags } from './later-bags.ts';
import { readOrder, wholeOrder } from './orders.ts';
import { legsOf } from './slices.ts';
import type { FlightTerms, OrderTerms } from './terms.ts';

const ASK_THE_SHOP = 'Ask the shop.';

/** A receipt replaces a quote's terms, so a confirmed booking's are always an order's. */
const termsOf = ({ supplied }: Ticketed<FlightTerms>) => supplied.terms as OrderTerms;

function unsupported(request: ServiceRequest): string | undefined {
  if (request.kind === 'cancellation') {
    const partial = request.travellerIds ?? request.legIds ?? request.noShow;
    return partial ? 'This booking can only be canceled as a whole, before departure.' : undefined;
  }
  if (request.seats?.length || request.names?.length || request.removedAddons?.length) {
    return `Seats and names cannot be changed here, nor bags removed. ${ASK_THE_SHOP}`;
  }
  if (Boolean(request.legs?.length) !== Boolean(request.addons?.length)) return undefined;
  return 'Change the flights or add bags, one at a time.';
}

export async function rework(
  api: DuffelApi,
  booking: Ticketed<FlightTerms>,
  request: ServiceRequest,
  earlier?: Supplied<FlightTerms>,
): Promise<Reply<Rework<FlightTerms>>> {
  const objection = unsupported(request);
  if (objection) return declined(objection);
  const terms = termsOf(booking);
  const read = await readOrder(api, terms.orderId, wholeOrder);
  if (read.status !== 'answered') return read;
  const booked = read.reply;
  if (booked.cancelled_at) return declined(reasonFor('already_cancelled'));
  if (request.kind === 'change' && !request.legs?.length) return quoteBags(api, booked, terms, request.addons ?? []);

  if (!booked.available_actions.includes(request.kind === 'change' ? 'change' : 'cancel')) {
    return declined(`The airline does not take a ${request.kind} of this booking online. ${ASK_THE_SHOP}`);
  }
  const earlierId = earlier?.terms.kind === request.kind ? earlier.terms.quoteId : undefined;
  return request.kind === 'change'
    ? quoteChange(api, booked, terms, request.legs ?? [], earlierId)
    : quoteCancellation(api, booked, terms, earlierId);
}

export async function readBooking(api: DuffelApi, booking: Ticketed<FlightTerms>) {
  const terms = termsOf(booking);
  const read = await readOrder(api, terms.orderId, wholeOrder);
  return read.status === 'answered'
    ? answered({ terms, legs: read.reply.cancelled_at ? [] : legsOf(read.reply) })
    : read;
}
