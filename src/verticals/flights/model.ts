import type { CABINS, TravellerType } from '../../core/booking.ts';
import type { TaxComponent } from '../../core/tax.ts';
import type { Airport } from '../places/airports.ts';

// An airline's catalogue as it is kept in memory. Every price is before tax.

export const SEAT_KINDS = ['standard', 'premium', 'exit'] as const;
export const ADDON_KINDS = ['bag', 'meal', 'priority', 'lounge', 'insurance'] as const;

export type Cabin = (typeof CABINS)[number];
export type SeatKind = (typeof SEAT_KINDS)[number];
export type AddonKind = (typeof ADDON_KINDS)[number];
export type ByCabin<T> = Partial<Record<Cabin, T>>;

interface Carrier {
  code: string;
  name: string;
  /** The first three digits of its tickets. */
  ticketPrefix: string;
  /** The shop is the airline itself, and not its agent. */
  direct: boolean;
}

export interface Seat {
  /** "12A". */
  id: string;
  row: number;
  kind: SeatKind;
  position: 'window' | 'middle' | 'aisle';
  priceMinor: number;
}

export interface SeatMap {
  /** Letters from window to window, with a hyphen for each aisle: "ABC-DEF". */
  layout: string;
  /** Front to back, by id, without those that are blocked. Its size is the cabin's capacity. */
  seats: ReadonlyMap<string, Seat>;
}

export interface Aircraft {
  code: string;
  name: string;
  cabins: ByCabin<SeatMap>;
}

/** Fees are for one passenger on one leg. */
interface FareRules {
  changeable: boolean;
  changeFeeMinor: number;
  refundable: boolean;
  cancellationFeeMinor: number;
  /** Changes and cancellations close this long before departure. */
  closingHours: number;
  nameCorrectionFeeMinor: number;
}

export interface FareFamily {
  id: string;
  name: string;
  cabin: Cabin;
  /** Whose flights it is sold on. Absent for all. */
  carriers?: string[];
  /** Both are added to the cabin's fare, on each flight. */
  upliftPpm: number;
  upliftMinor: number;
  bags: { cabinKg: number; checked: number; checkedKg: number };
  /** Ids of the add-ons that come with it. */
  includes: string[];
  freeSeats: SeatKind[];
  rules: FareRules;
}

/** Sells until this share of the cabin is gone, at this share of the schedule's fare. */
interface Bucket {
  untilPpm: number;
  farePpm: number;
}

/** A passenger pays this share of an adult's fare, and this amount, on each flight. */
export interface PassengerPrice {
  farePpm: number;
  flatMinor: number;
}

type Scope = 'domestic' | 'international';

/** Charged for each passenger on each flight that it applies to. */
export interface Charge {
  id: string;
  name: string;
  amountMinor: number;
  /** Where the flight leaves from. Each of these three is absent for all. */
  airports?: string[];
  countries?: string[];
  scope?: Scope;
  passengers: TravellerType[];
}

/** A percentage of the fare, where GST does not apply. */
export interface FareTax extends TaxComponent, Pick<Charge, 'airports' | 'countries' | 'scope'> {}

/** Priced for one passenger on one leg. */
export interface Addon {
  id: string;
  kind: AddonKind;
  name: string;
  description?: string;
  priceMinor: number;
  refundable: boolean;
}

export interface Bundle extends Omit<Addon, 'kind'> {
  /** Ids of add-ons. */
  includes: string[];
}

type ConnectionMinutes = Record<Scope, number>;

export interface Airline {
  carriers: ReadonlyMap<string, Carrier>;
  aircraft: ReadonlyMap<string, Aircraft>;
  families: ReadonlyMap<string, FareFamily>;
  passengerPrices: Record<TravellerType, PassengerPrice>;
  /** In rising order. The last reaches the whole cabin. */
  buckets: Bucket[];
  charges: Charge[];
  taxes: FareTax[];
  addons: ReadonlyMap<string, Addon>;
  bundles: ReadonlyMap<string, Bundle>;
  connections: { minimum: ConnectionMinutes; at: ReadonlyMap<string, ConnectionMinutes>; longestMinutes: number };
  /** Sales of a flight open this many days ahead, and close this many minutes before it leaves. */
  sales: { openDays: number; closeMinutes: number };
  /** What the merchant has said of an airport, in place of what we know. */
  airports: ReadonlyMap<string, Airport>;
}

interface FlightCabin {
  /** Counts the passengers who take a seat in it. */
  counterId: string;
  /** An adult's fare in the schedule, before bucket and family. */
  fareMinor: number;
  map: SeatMap;
}

/** One flight on one day. */
export interface Flight {
  /** "SW101-20270215": its number, and the local day that it was scheduled to leave. Retiming keeps it. */
  id: string;
  number: string;
  carrier: Carrier;
  aircraft: Aircraft;
  origin: Airport;
  destination: Airport;
  scope: Scope;
  departsAtMs: number;
  arrivesAtMs: number;
  /** Local, with the offset: "2027-02-15T06:00:00+05:30". */
  departsAt: string;
  arrivesAt: string;
  status: 'scheduled' | 'canceled';
  /** Those that are on sale. */
  cabins: ByCabin<FlightCabin>;
  families: readonly FareFamily[];
}

/** Ages are on the day of travel. */
export interface Party {
  adults: number;
  childAges: number[];
  infants: number;
}

/** From an origin to a destination, on one carrier and in one fare family. */
export interface Leg {
  flights: Flight[];
  family: FareFamily;
}

type Stop = Pick<Airport, 'code' | 'city' | 'country' | 'state'>;

/** As much of a flight as is known when it is a supplier's. */
export interface Hop extends Omit<Flight, 'carrier' | 'aircraft' | 'origin' | 'destination' | 'cabins' | 'families'> {
  carrier: Pick<Carrier, 'code' | 'name'>;
  origin: Stop;
  destination: Stop;
  aircraftName?: string;
  operatedBy?: string;
}

/** The same for a fare family. What is absent is unknown. */
export interface FareTerms extends Pick<FareFamily, 'id' | 'name' | 'cabin'> {
  bags: Partial<FareFamily['bags']>;
  rules: Partial<FareRules>;
  /** Present for a supplier's fare, whose fees are for the whole party. */
  supplied?: { currency: string; notes: string[] };
}

/** A leg, the shop's own or a supplier's. */
export interface Passage {
  flights: readonly Hop[];
  family: FareTerms;
}

export const seatsFor = ({ adults, childAges }: Party): number => adults + childAges.length;

export const appliesTo = ({ airports, countries, scope }: Charge | FareTax, flight: Flight): boolean =>
  (airports?.includes(flight.origin.code) ?? true) &&
  (countries?.includes(flight.origin.country) ?? true) &&
  (scope ?? flight.scope) === flight.scope;

export const flightIdOf = (number: string, day: string): string => `${number}-${day.replaceAll('-', '')}`;

export function partsOfFlightId(id: string): { number: string; day: string } | undefined {
  const [, number, year, month, day] = /^(\w+)-(\d{4})(\d\d)(\d\d)$/.exec(id) ?? [];
  return number ? { number, day: `${year}-${month}-${day}` } : undefined;
}
