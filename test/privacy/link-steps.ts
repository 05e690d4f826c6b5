import { expect } from 'vitest';
import { approvalMail, pendingApproval } from '../support/approvals.ts';
import { openPage, postForm } from '../support/buyer.ts';
import { IN_MUMBAI, newTraveller } from '../support/emporium.ts';
import { waitUntil } from '../support/tillgate.ts';
import { book, CONTACT } from '../support/trips.ts';

/** Those who guess at links are limited by address, and other test files count against loopback. */
const FROM_AFAR = { 'x-forwarded-for': `2001:db8:${crypto.randomUUID().slice(0, 4)}::1` };

const partsOf = (url) => {
  const [id, secret] = url.split('/').slice(-2);
  return { id, secret };
};

export async function checkoutLink(shop) {
  return partsOf((await shop.agent.open({ address: IN_MUMBAI })).continue_url);
}

/** With the pass that its buyer has after giving their email. */
export async function orderLink(shop) {
  const { id, checkout } = await book(shop.agent, { passengers: [newTraveller()] });
  const [pass] = (await postForm(checkout.order.order_url, { email: CONTACT.email })).cookies;
  const document = await waitUntil(async () => {
    const { data } = (await shop.admin('GET', `/invoices?order_id=${id}`)).body;
    expect(data).not.toEqual([]);
    return data[0].id;
  });
  return { ...partsOf(checkout.order.order_url), cookie: pass.split(';')[0], document };
}

export async function approvalLink(shop) {
  const agent = await shop.newAgent({ policy: { approval_above: 1, approver: 'approver@example.com' } });
  await agent.buy({ address: IN_MUMBAI });
  return partsOf((await approvalMail(shop, await pendingApproval(shop))).link);
}

export function follow(server, route, parts) {
  const [method, path] = route.split(' ');
  const url = server.url + path.replace(/:(\w+)/g, (_, name) => parts[name]);
  const headers = { ...FROM_AFAR, cookie: parts.cookie };
  return method === 'GET' ? openPage(url, headers) : postForm(url, { ...CONTACT, decision: 'approve' }, headers);
}

const LINKS = { checkout: checkoutLink, orders: orderLink, approvals: approvalLink };

export const isLinkRoute = (route) => /^\w+ \/(checkout|orders|approvals)\/:id\/:secret\b/.test(route);

/** A stranger has a good link of each kind, under `links`, and puts the owner's id in it. */
export function linkStep(route) {
  const [, kind] = route.split('/');
  return {
    name: route,
    arrange: async (shop) => {
      shop.links ??= {};
      shop.links[kind] ??= await LINKS[kind](shop);
      return shop.links[kind];
    },
    ask: ({ server, links }, { id, document }) => follow(server, route, { ...links[kind], id, document }),
    // A form that is shown again with its mistakes has been let in.
    succeeds: (status) => status < 400 || (route.startsWith('POST /checkout') && [400, 409].includes(status)),
  };
}
