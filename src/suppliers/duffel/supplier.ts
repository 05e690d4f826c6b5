import type { Client, Commitment, Supplier } from '../port.ts';
import { DuffelApi, declined } from './api.ts';
import { carSupply } from './cars.ts';
import { hold, release } from './flights/holds.ts';
import { cancelFlights, flightSupply, flightWrite } from './flights/supply.ts';
import type { FlightTerms } from './flights/terms.ts';
import { placeSupply } from './geography.ts';
import type { DuffelSettings } from './settings.ts';
import { undoStay } from './stays/cancelling.ts';
import { isAboutStay, type StayTerms, staySupply, stayWrite } from './stays/supply.ts';
import { readWebhook } from './webhook.ts';

type Terms = FlightTerms | StayTerms;

/** Whatever is not about a stay. */
const flown = (commitment: Commitment<Terms>) => commitment as Commitment<FlightTerms>;

export function openDuffel(settings: DuffelSettings, client: Client): Supplier<Terms> {
  const api = new DuffelApi(settings, client.nowMs);
  const write = (commitment: Commitment<Terms>) =>
    isAboutStay(commitment) ? stayWrite(api, commitment) : flightWrite(api, flown(commitment));
  return {
    title: 'Duffel',
    bookingTimeoutMs: api.bookingTimeoutMs,
    flights: flightSupply(api),
    stays: staySupply(api),
    cars: carSupply(api),
    places: placeSupply(api),
    book: (commitment) => write(commitment).book(),
    find: (commitment) => write(commitment).find(),
    cancel: (commitment) =>
      isAboutStay(commitment) ? undoStay(api, commitment.supplied.reference as string) : cancelFlights(api, commitment),
    hold: async (commitment) =>
      isAboutStay(commitment)
        ? declined('This room cannot be held. It must be paid for at once.')
        : hold(api, flown(commitment)),
    release: (commitment) => release(api, flown(commitment)),
    readWebhook: (body, headers) => readWebhook(body, headers, settings.webhook_secret),
  };
}
