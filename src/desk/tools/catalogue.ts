import { z } from 'zod';
import type { Finding, Tool, ToolName } from '../../assistants/advisor/port.ts';
import type { Context } from '../../checkout/context.ts';
import { bookingOf, paidMinor, refundedMinor } from '../../core/order.ts';
import { isoTime } from '../../platform/time.ts';
import { airportAt } from '../../verticals/places/airports.ts';
import { partsOfTrip } from '../../verticals/port.ts';
import { discreetSummary } from '../discretion.ts';
import { type Dossier, dossierOf } from '../dossier.ts';
import { otherFlights, otherRooms, relaxing, WIDER_RADIUS_KM } from './alternatives.ts';
import { classify } from './classifying.ts';
import { moveOptions } from './disruptions.ts';

const radius = z.number().positive().max(500).default(WIDER_RADIUS_KM);

function summarise({ verticals }: Context, dossier: Dossier): Finding {
  const { found, session, order, caller, currency } = dossier;
  const booking = order ? bookingOf(order) : session?.quote.booking;
  const facts = {
    kind: found.kind,
    summary: discreetSummary(dossier),
    currency,
    total_minor: order ? paidMinor(order) - refundedMinor(order) : session?.quote.totalMinor,
    checkout_status: session?.status,
    credential_in_force: caller !== undefined,
    travellers: booking?.travellers.length,
    trip:
      booking &&
      partsOfTrip(verticals, booking).map(({ from, to, cabin, startsAtMs }) => ({
        from,
        to,
        cabin,
        starts_at: isoTime(startsAtMs),
      })),
  };
  return { facts, options: [] };
}

/** The advisor's whole reach. Each tool reads one case, and what is on sale for it. None commits anything. */
export function readOnlyTools(contextOf: () => Context): readonly Tool[] {
  function tool<Shape extends z.ZodRawShape>(
    name: ToolName,
    description: string,
    shape: Shape,
    read: (context: Context, dossier: Dossier, args: z.output<z.ZodObject<Shape>>) => Finding | Promise<Finding>,
  ): Tool {
    const input = z.strictObject(shape);
    return Object.freeze<Tool>({
      name,
      description,
      input,
      read: async (caseId, args) => read(contextOf(), await dossierOf(contextOf(), caseId), input.parse(args)),
    });
  }

  return Object.freeze([
    tool('summarise_case', 'What was bought or asked for, and how it stands.', {}, summarise),
    tool('classify_failure', 'What sort of failure it is, and what can be done without a search.', {}, classify),
    tool(
      'search_alternate_flights',
      'Other flights with room: for a disrupted booking, or in place of one that policy denies.',
      {},
      async (context, dossier) =>
        dossier.found.kind === 'flight_disrupted'
          ? { facts: {}, options: await moveOptions(context, dossier) }
          : otherFlights(context, dossier),
    ),
    tool(
      'search_alternate_hotels',
      'Rooms on public sale for the same nights that policy allows, the nearest first.',
      { radius_km: radius },
      (context, dossier, { radius_km }) => otherRooms(context, dossier, { radiusKm: radius_km }),
    ),
    tool(
      'list_contracted_inventory',
      'Rooms that the shop keeps back from sale for such cases, for the same nights, near an airport.',
      {
        airport: z
          .string()
          .toUpperCase()
          .refine(airportAt, 'must be an airport code')
          .optional()
          .describe('By default, where the traveller asked to stay.'),
        radius_km: radius,
      },
      (context, dossier, { airport, radius_km }) =>
        otherRooms(context, dossier, {
          contracted: true,
          radiusKm: radius_km,
          ...(airport && { where: airportAt(airport) }),
        }),
    ),
    tool('cost_of_relaxing_policy', 'Which rules stand in the way, and what one exception would cost.', {}, relaxing),
  ]);
}
