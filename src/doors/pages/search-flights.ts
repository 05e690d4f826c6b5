import { z } from 'zod';
import { CABINS } from '../../core/booking.ts';
import { formatDate } from '../../core/dates.ts';
import { html } from '../../platform/html.ts';
import { onlySearches } from '../../shops/shop.ts';
import { baggageOf } from '../../verticals/flights/booking/conditions.ts';
import type { Hop, Passage } from '../../verticals/flights/model.ts';
import type { FlightOffer } from '../../verticals/flights/search/offering.ts';
import { MAX_SEATS, partyOf, type WantedLeg } from '../../verticals/flights/search/query.ts';
import { daysBetween } from '../../verticals/stays/calendar.ts';
import { flightFinder } from '../../verticals/supplied-flights/searching.ts';
import { flightsWith } from '../../verticals/supplied-flights/selling.ts';
import { readForm, type Values } from './form.ts';
import { nextWeek, OFFERS_SHOWN, typedCount, typedDay, typedPlace } from './search-fields.ts';
import type { Search } from './search-page.ts';
import { joined } from './wording.ts';

const CABIN_NAMES = { economy: 'Economy', premium_economy: 'Premium economy', business: 'Business', first: 'First' };

const REFUNDS = { true: 'Refundable', false: 'Not refundable', undefined: 'Refund rules unknown' };

const flightForm = z.object({
  origin: typedPlace,
  destination: typedPlace,
  departure_date: typedDay,
  return_date: typedDay.optional(),
  adults: typedCount(MAX_SEATS),
  cabin: z.enum(CABINS).catch('economy'),
  // A feed's link names one. The form does not, so searching again shows each flight's cheapest fare.
  fare_family: z.string().optional(),
});

function legsOf({ origin, destination, departure_date, return_date }: z.output<typeof flightForm>): WantedLeg[] {
  const out = { origin: 'origin', destination: 'destination', day: 'departure_date' };
  const back = { origin: 'destination', destination: 'origin', day: 'return_date' };
  return [
    { origin, destination, day: departure_date, fields: out },
    ...(return_date ? [{ origin: destination, destination: origin, day: return_date, fields: back }] : []),
  ];
}

const clockOf = (local: string): string => local.slice(11, 16);

function partOf({ flights, family }: Passage) {
  const [first, last] = [flights[0], flights.at(-1)] as [Hop, Hop];
  const days = daysBetween(first.departsAt.slice(0, 10), last.arrivesAt.slice(0, 10));
  const later = days === 0 ? '' : ` (${days > 0 ? '+' : ''}${days})`;
  const stops = flights.slice(1).map(({ origin }) => origin.city);
  return {
    title: `${clockOf(first.departsAt)} – ${clockOf(last.arrivesAt)}${later}`,
    details: [
      `${first.origin.code} to ${last.destination.code}, ${stops.length > 0 ? `via ${stops.join(' and ')}` : 'nonstop'}`,
      `${first.carrier.name} ${flights.map(({ number }) => number).join(', ')}`,
      joined(' · ', family.name, baggageOf(family), REFUNDS[`${family.rules.refundable}`]),
    ],
  };
}

const worded = ({ legs, totalMinor }: FlightOffer) => ({ parts: legs.map(partOf), totalMinor });

const cabinChoice = ({ cabin }: Values) =>
  html`<fieldset><legend>Cabin</legend><div class="choices fields">${CABINS.map(
    (each) => html`<label class="row choice"><input class="dot" type="radio" name="cabin" value="${each}"
      ${each === cabin && 'checked'}><span class="grow">${CABIN_NAMES[each]}</span></label>`,
  )}</div></fieldset>`;

export const flightSearch: Search = {
  title: 'Find a flight',
  fields: [
    { name: 'origin', label: 'From', half: true },
    { name: 'destination', label: 'To', half: true },
    { name: 'departure_date', label: 'Departure', type: 'date', half: true },
    { name: 'return_date', label: 'Return', type: 'date', optional: true, half: true },
    { name: 'adults', label: 'Adults', numeric: true, half: true },
  ],
  choices: cabinChoice,
  defaults: (nowMs) => ({ departure_date: nextWeek(nowMs), adults: '1', cabin: 'economy' }),
  offeredBy: (shop) => flightsWith('search')(shop) && !onlySearches(shop),
  async find(services, inquiry, values) {
    const given = readForm(flightForm, values);
    const [legs, party, filters] = [legsOf(given), partyOf(given.adults, [], 0), { familyId: given.fare_family }];
    const query = { legs, party, cabin: given.cabin, filters, sort: 'price' } as const;
    const { find, unavailable } = await flightFinder(services, inquiry, query);
    const { offers, explanation } = await find(query, { skip: 0, limit: OFFERS_SHOWN });
    return {
      heading: legs.map(({ day }) => formatDate(day)).join(' – '),
      // The page is in the shop's currency, and says how to book.
      offers: offers.filter(({ supplied }) => !supplied?.notBookable).map(worded),
      reason: explanation?.message ?? offers[0]?.supplied?.notBookable,
      unavailable,
    };
  },
};
