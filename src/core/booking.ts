// Flights and stays are sold to named people for named dates. This is all that the core knows of that: it carries
// these from the buyer to a vertical and back, and decides nothing by them.

export type TravellerType = 'adult' | 'child' | 'infant';

/** As airlines take them. */
export const GENDERS = ['female', 'male'] as const;
export const TITLES = ['mr', 'ms', 'mrs', 'miss', 'dr'] as const;
export const CABINS = ['economy', 'premium_economy', 'business', 'first'] as const;

export interface Passport {
  sealedNumber: string;
  /** All that is ever shown of the number. */
  masked: string;
  country: string;
  expiresOn: string;
}

/** A person as the buyer describes them. Dates are ISO days. */
export interface Person<Document = Passport> {
  type?: TravellerType;
  /** Absent for someone with one name. */
  firstName?: string;
  lastName: string;
  dateOfBirth?: string;
  gender?: (typeof GENDERS)[number];
  title?: (typeof TITLES)[number];
  passport?: Document;
  frequentFlyer?: { carrier: string; number: string };
  requests?: string[];
}

export interface AddonChoice {
  id: string;
  /** Absent for everyone who can have it. */
  travellerId?: string;
}

export interface SeatChoice {
  segmentId: string;
  travellerId: string;
  /** Null gives the seat up. */
  seat: string | null;
  /** Chosen by an earlier request, so that a refusal cannot name it by its place in this one. */
  earlier?: boolean;
}

/** What the buyer adds to an offer. */
export interface Wishes<Document = Passport> {
  travellers?: Person<Document>[];
  addons?: AddonChoice[];
  seats?: SeatChoice[];
}

/** A place in the party. It has no name until the buyer gives one. */
export interface Traveller extends Partial<Person> {
  id: string;
  type: TravellerType;
  ticketNumber?: string;
  canceled?: boolean;
}

/** What a quote books. Its vertical extends it with all that its papers need, so that no later edit can alter them. */
export interface Booking {
  vertical: string;
  /** The shop's name for the supplier. Absent for its own flights and rooms. */
  supplierId?: string;
  /** Given once it is paid for. */
  confirmationCode?: string;
  travellers: Traveller[];
  /** What it takes of each traveller beside a name. A title may be given with the gender. */
  asks: ('dateOfBirth' | 'gender' | 'passport' | 'frequentFlyer' | 'requests')[];
}

export interface ChangeRequest {
  kind: 'change';
  /** For each leg, an offer, or a date and perhaps the flights on it. */
  legs?: { legId: string; offerId?: string; date?: string; flightNumbers?: string[] }[];
  checkIn?: string;
  checkOut?: string;
  seats?: SeatChoice[];
  addons?: AddonChoice[];
  removedAddons?: AddonChoice[];
  names?: { travellerId: string; firstName?: string; lastName: string }[];
}

/** With neither list, everything. */
export interface CancellationRequest {
  kind: 'cancellation';
  travellerIds?: string[];
  legIds?: string[];
  /** The shop's word that these were not used, and can no longer be. Only taxes and airport fees come back. */
  noShow?: boolean;
}

export type ServiceRequest = ChangeRequest | CancellationRequest;

/** What can be asked of a booking after the sale. */
export type Ability =
  | 'change_dates'
  | 'change_flights'
  | 'change_seats'
  | 'change_addons'
  | 'correct_name'
  | 'cancel_order'
  | 'cancel_passenger'
  | 'cancel_leg';

/** One flight leg or one stay, as a spending policy sees it. */
export interface TripPart {
  /** For each carrier or property, all that it is known by: its code, its chain, and last its name. */
  suppliers: string[][];
  /** ISO codes of the countries that it touches. */
  countries: string[];
  startsAtMs: number;
  endsAtMs: number;
  refundable: boolean;
  /** The airports that a leg starts and ends at. */
  from?: string;
  to?: string;
  cabin?: string;
  /** Of its longest flight. */
  flightMinutes?: number;
  /** Its dearest night, for one room, before tax. */
  nightlyMinor?: number;
}

export const travellerIdAt = (index: number): string => `p${index + 1}`;

export const fullName = ({ firstName, lastName }: Partial<Person<unknown>>): string =>
  [firstName, lastName].filter(Boolean).join(' ');

const samePerson = (a: Person, b: Person): boolean => fullName(a) === fullName(b) && a.dateOfBirth === b.dateOfBirth;

const sameSlot = (a: SeatChoice, b: SeatChoice): boolean =>
  a.segmentId === b.segmentId && a.travellerId === b.travellerId;

/** Travellers and add-ons are replaced, and seats merged. Nobody reads a passport back, so one left out is kept. */
export function reviseWishes({ travellers, addons, seats = [] }: Wishes, change: Wishes): Wishes {
  const chosen = change.seats ?? [];
  const kept = seats.filter((old) => old.seat !== null && !chosen.some((choice) => sameSlot(old, choice)));
  const withPassport = (person: Person): Person => ({
    ...person,
    passport: person.passport ?? travellers?.find((known) => samePerson(known, person))?.passport,
  });
  return {
    travellers: change.travellers?.map(withPassport) ?? travellers,
    addons: change.addons ?? addons,
    // The new ones go first, so that a refusal names them by their place in the request.
    seats: [...chosen, ...kept.map((old) => ({ ...old, earlier: true }))],
  };
}
