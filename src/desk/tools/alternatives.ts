import type { Finding } from '../../assistants/advisor/port.ts';
import type { Context } from '../../checkout/context.ts';
import { displayMoney } from '../../core/display-money.ts';
import type { StayQuery } from '../../verticals/stays/query.ts';
import { type Option, option, type Wanted } from '../actions.ts';
import { type Dossier, ReadingTurn, unlessRefused } from '../dossier.ts';
import { type Draft, draftCheckout, excessOf } from '../drafting.ts';
import {
  allowedFlightsFor,
  flightQueryOf,
  flightsFor,
  isDenied,
  type Prospect,
  roomsFor,
  stayQueryOf,
} from '../prospects.ts';

export const WIDER_RADIUS_KM = 150;
const MAX_OPTIONS = 3;
const MAX_DRAFTS = 8;

async function draft(context: Context, dossier: Dossier, wanted?: Wanted): Promise<Draft | undefined> {
  const { caller, matter } = dossier;
  return caller && unlessRefused(draftCheckout(context, new ReadingTurn(context, caller, matter), dossier, wanted));
}

function optionOf({ action, method, ruling, session }: Draft, summary: string): Option {
  const waits = ruling.reasons.some(({ effect }) => effect === 'approval') ? ', once it is approved' : '';
  const costNote = method
    ? `Charged to ${method.ownerEmail ? "the traveller's card" : method.label}`
    : `Paid at its link${waits}`;
  return option(action, summary, { costMinor: action.totalMinor, currency: session.quote.currency, costNote });
}

/** The first few that hold up once their travellers are named. */
async function bookable(context: Context, dossier: Dossier, prospects: Prospect[]): Promise<Finding> {
  const allowed = prospects.filter((prospect) => !isDenied(prospect));
  const options: Option[] = [];
  for (const { wanted, title } of allowed.slice(0, MAX_DRAFTS)) {
    const drafted = await draft(context, dossier, wanted);
    if (drafted?.action.type === 'book')
      options.push(optionOf(drafted, `${drafted.method ? 'Book' : 'Make a checkout for'} ${title}`));
    if (options.length === MAX_OPTIONS) break;
  }
  return { facts: { on_sale: prospects.length, denied_by_policy: prospects.length - allowed.length }, options };
}

async function rooms(context: Context, dossier: Dossier, change: Partial<StayQuery>): Promise<Prospect[]> {
  const [query, { caller, matter }] = [stayQueryOf(dossier), dossier];
  if (!query || !caller) return [];
  const wider = { ...query, radiusKm: WIDER_RADIUS_KM, ...change };
  return (await unlessRefused(roomsFor(context, new ReadingTurn(context, caller, matter), wider))) ?? [];
}

async function flights(context: Context, dossier: Dossier, search: typeof flightsFor): Promise<Prospect[]> {
  const [query, { caller, matter }] = [flightQueryOf(dossier), dossier];
  return (
    (query && caller && (await unlessRefused(search(context, new ReadingTurn(context, caller, matter), query)))) || []
  );
}

export const otherRooms = async (context: Context, dossier: Dossier, change: Partial<StayQuery>): Promise<Finding> =>
  bookable(context, dossier, await rooms(context, dossier, change));

export const otherFlights = async (context: Context, dossier: Dossier): Promise<Finding> =>
  bookable(context, dossier, await flights(context, dossier, allowedFlightsFor));

const cheapestOf = (prospects: Prospect[]): Prospect | undefined =>
  prospects.toSorted((a, b) => a.wanted.totalMinor - b.wanted.totalMinor)[0];

/** For the purchase that was denied, or else the cheapest thing that policy denies: what letting it through would cost. */
export async function relaxing(context: Context, dossier: Dossier): Promise<Finding> {
  const onSale = [
    ...(await rooms(context, dossier, { contracted: true })),
    ...(await rooms(context, dossier, {})),
    ...(await flights(context, dossier, dossier.session ? allowedFlightsFor : flightsFor)),
  ];
  const nearest = dossier.session ? undefined : cheapestOf(onSale.filter(isDenied));
  const denied = nearest !== undefined || (dossier.found.kind === 'policy_mismatch' && dossier.session !== undefined);
  const drafted = denied ? await draft(context, dossier, nearest?.wanted) : undefined;
  if (!drafted) return { facts: { can_be_relaxed: false }, options: [] };

  const { denials, action } = drafted;
  const allowed = cheapestOf(onSale.filter((prospect) => !isDenied(prospect)));
  const premiumMinor = allowed && action.totalMinor - allowed.wanted.totalMinor;
  const overMinor = Math.max(0, ...denials.map(excessOf));
  const shown = (amountMinor: number) => displayMoney(amountMinor, dossier.currency);
  const price = overMinor
    ? ` (${shown(overMinor)} over the ceiling)`
    : premiumMinor && premiumMinor > 0
      ? ` (${shown(premiumMinor)} more than in policy)`
      : '';
  const ruleIds = [...new Set(denials.map(({ rule }) => rule.id))];
  const what = nearest?.title ?? 'this purchase';
  const summary =
    denials.length > 0
      ? `Allow ${what} once, despite the rule ${ruleIds.join(' and ')}${price}`
      : `Go ahead with ${what}, which policy now allows`;
  const facts = {
    can_be_relaxed: true,
    rules: ruleIds,
    over_ceiling_minor: overMinor,
    premium_minor: premiumMinor ?? null,
  };
  return { facts, options: [optionOf(drafted, summary)] };
}
