import { setTimeout as sleep } from 'node:timers/promises';
import { openPage, postForm } from '../../../support/buyer.ts';
import { CONTACT } from '../../../support/trips.ts';
import { WalksAway } from './shopper.ts';

// The buyer, at our pages and at the provider's.

const CODES = { 500: 'internal_error', 503: 'page_unavailable' };

const browse = (shopper, go) =>
  shopper.persist(async (server) => {
    const page = await go(server.url);
    return { ...page, code: CODES[page.status], body: page.words };
  });

/** Presses a button on the checkout's page, and answers the provider's page that it leads to. */
async function press(shopper, checkout, button, values) {
  await browse(shopper, (origin) => openPage(origin + checkout.page));
  shopper.agreeTo(checkout);
  const { headers } = await browse(shopper, (origin) => postForm(`${origin}${checkout.page}/${button}`, values));
  const ours = shopper.world.servers.some(({ url }) => headers.location?.startsWith(`${url}/`));
  if (!headers.location || ours) throw new WalksAway();
  return headers.location;
}

export const openLink = (shopper, checkout, provider) =>
  press(shopper, checkout, 'pay', { quote_id: checkout.quoteId, provider, ...CONTACT });

export async function answerChallenge(shopper, checkout, action) {
  await postForm(await press(shopper, checkout, 'authenticate', {}), { action });
}

export const comeBack = (shopper, { page }) => browse(shopper, (origin) => openPage(`${origin}${page}/return`));

/** Waits a little for an order, and answers the checkout that has it. */
export async function awaitOrder(shopper, { id }) {
  for (const pauseMs of [400, 800, 1600]) {
    await sleep(pauseMs);
    const checkout = await shopper.use('get_checkout_session', { id });
    if (checkout.status === 'completed') return checkout;
  }
  throw new WalksAway();
}

export async function payByLink(shopper, checkout, provider) {
  const url = await openLink(shopper, checkout, provider);
  if (shopper.dice.percent(10)) await postForm(url, { action: 'decline' });
  await postForm(url, { action: 'pay' });
  if (shopper.dice.percent(70)) await comeBack(shopper, checkout);
  const paid = await awaitOrder(shopper, checkout);
  shopper.world.tally.count('doors', `a ${provider} link`);
  return paid;
}
