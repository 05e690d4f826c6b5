import { expect } from 'vitest';
import { openPage } from './buyer.ts';
import { admin } from './shop.ts';
import { waitUntil } from './tillgate.ts';

/** The shop's newest approval that is waiting for an answer. */
export async function pendingApproval(shop) {
  const { data } = (await shop.admin('GET', '/approvals?status=pending&limit=1')).body;
  expect(data, 'pending approvals').toHaveLength(1);
  return data[0];
}

/** Decides that approval as the shop's operator, and answers it. */
export async function decideAsOperator(shop, decision = 'approve') {
  const { id } = await pendingApproval(shop);
  const { status, text, body } = await shop.admin('POST', `/approvals/${id}/decision`, { decision });
  expect(status, text).toBe(200);
  return body;
}

/** The mail that asked for an approval, with its link. Each process has an inbox of its own, so name all of a fleet's. */
export function approvalMail(shop, { id }, servers = [shop.server]) {
  return waitUntil(async () => {
    const inboxes = await Promise.all(servers.map((server) => admin(server, 'GET', '/sandbox/inbox')));
    const mail = inboxes.flatMap(({ body }) => body.data).find(({ text }) => text.includes(`/approvals/${id}/`));
    expect(mail, `the mail for ${id}`).toBeDefined();
    return { ...mail, link: /http\S+\/approvals\/\S+/.exec(mail.text)[0] };
  });
}

/** Decides the newest pending approval as its approver does, through the mailed link. Answers the page that follows. */
export async function decideByMail(shop, decision = 'approve', servers = undefined) {
  const { link } = await approvalMail(shop, await pendingApproval(shop), servers);
  expect((await (await openPage(link)).submit('decision', { decision })).status).toBe(303);
  return openPage(link);
}

/**
 * Commits a quote that may have to wait for a person on this ground, and on no other. The operator agrees, and
 * `commit` is called again, which must use a new idempotency key.
 */
export async function approving(ground, { server, shopId }, commit) {
  const answer = await commit();
  const asked = (answer.body.pending ?? answer.body).approvals?.find(({ status }) => status === 'pending');
  if (!asked) return answer;
  expect(asked.reasons.map(({ code }) => code)).toEqual([ground]);
  const path = `/shops/${shopId}/approvals/${asked.approval_id}/decision`;
  expect((await admin(server, 'POST', path, { decision: 'approve' })).status).toBe(200);
  return commit();
}
