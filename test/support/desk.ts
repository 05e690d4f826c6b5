import { expect } from 'vitest';
import { AIRLINE, flightId, openAirline } from './airline.ts';
import { waitUntil } from './tillgate.ts';
import { book, DAY, person } from './trips.ts';

/** An airline whose flights have `seats` places in economy, a multiple of four. */
export function openRoomyAirline(tillgate, { seats = 48, ...fields } = {}) {
  const [{ cabins, ...jet }] = AIRLINE.aircraft;
  const economy = { rows: [2, 1 + seats / 4], layout: 'AB-CD' };
  return openAirline(tillgate, { airline: { aircraft: [{ ...jet, cabins: { ...cabins, economy } }] }, ...fields });
}

/** The shop's open cases, once there are so many and the advisor has read each. */
export const advisedCases = (shop, count = 1) =>
  waitUntil(async () => {
    const cases = await shop.list('cases');
    expect(cases.map(({ run_id }) => run_id)).toEqual(Array(count).fill(expect.any(String)));
    return cases;
  });

const letters = (index) => String.fromCharCode(97 + Math.floor(index / 26), 97 + (index % 26));

/** Books so many travellers on TA1 of an airline such as the one above, and cancels it. Answers the cases and orders. */
export async function fillDesk(shop, count = 40) {
  const orders = [];
  for (let index = 0; index < count; index++)
    orders.push(await book(shop.agent, { passengers: [person(`Traveller-${letters(index)}`, 40)] }));
  expect((await shop.admin('POST', `/flights/${flightId('TA1', DAY)}/cancel`, {})).status).toBe(200);
  return { cases: await advisedCases(shop, count), orders };
}

/** Applies proposals, and answers their outcomes. */
export async function apply(shop, proposals, headers) {
  const body = { proposal_ids: proposals.map(({ id }) => id) };
  const answer = await shop.admin('POST', '/cases/apply', body, headers);
  expect(answer.status, answer.text).toBe(200);
  return answer.body.outcomes;
}
