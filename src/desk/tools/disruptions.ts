import type { Context } from '../../checkout/context.ts';
import type { ServiceRequest } from '../../core/booking.ts';
import { openDisruption, versionOf } from '../../core/exchange.ts';
import { type Order, suppliedOf } from '../../core/order.ts';
import { type FlightBooking, liveLegs } from '../../verticals/flights/booking/booking.ts';
import { changesNow } from '../../verticals/flights/booking/reviewing.ts';
import { displayLeg, listed } from '../../verticals/flights/booking/wording.ts';
import { timetableOf } from '../../verticals/flights/catalogue/shelves.ts';
import { type Option, option } from '../actions.ts';
import { type Dossier, ReadingTurn, unlessRefused } from '../dossier.ts';
import { draftRemedy, flightBookingOf } from '../remedies.ts';

const CANCELLATION: ServiceRequest = { kind: 'cancellation' };
const REFUNDING = 'Cancel the booking and refund it';

function wordsFor(request: ServiceRequest, after: FlightBooking): string {
  if (request.kind === 'cancellation') return REFUNDING;
  const moved = liveLegs(after).filter(({ id }) => request.legs?.some(({ legId }) => legId === id));
  return moved.length > 0 ? `Move to ${listed(moved.map(displayLeg))}` : 'Give the nearest free seats';
}

function optionFor(order: Order, request: ServiceRequest, summary: string, refundMinor = 0): Option {
  const type = request.kind === 'cancellation' ? 'refund_booking' : 'move_flight';
  const costNote = refundMinor > 0 ? 'Refunded to the buyer' : 'Free for the buyer';
  const cost = { costMinor: refundMinor, currency: order.sale.quote.currency, costNote };
  return option({ type, request, orderVersion: versionOf(order), refundMinor }, summary, cost);
}

async function remedyOptions(context: Context, { order, caller }: Dossier, requests: ServiceRequest[]) {
  if (!order || !caller) return [];
  const options: Option[] = [];
  for (const request of requests) {
    const session = await unlessRefused(draftRemedy(context, new ReadingTurn(context, caller), order, request));
    if (!session) continue;
    const { exchange, booking } = session.quote;
    options.push(optionFor(order, request, wordsFor(request, booking as FlightBooking), exchange?.refundMinor));
  }
  return options;
}

/** A supplier may honour only its latest quote, so it is not asked for another: the buyer's own gives the amount. */
export async function refundOptions(context: Context, dossier: Dossier): Promise<Option[]> {
  const { order } = dossier;
  if (!order || !suppliedOf(order)) return remedyOptions(context, dossier, [CANCELLATION]);
  const offered = openDisruption(order)?.remedies.find(({ kind }) => kind === 'cancellation');
  return offered ? [optionFor(order, CANCELLATION, REFUNDING, offered.refundMinor)] : [];
}

/** The shop's own flights that have room now. The ones that the buyer was first offered may have filled since. */
export async function moveOptions(context: Context, dossier: Dossier): Promise<Option[]> {
  const { order, caller } = dossier;
  const booking = order && flightBookingOf(order);
  if (!booking || booking.supplierId || !caller) return [];
  const timetable = await timetableOf(context.prisma, caller.shop);
  return remedyOptions(context, dossier, await changesNow(timetable, booking, new ReadingTurn(context, caller)));
}
