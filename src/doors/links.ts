import type { Session } from '../core/session.ts';
import type { Links } from '../orders/mail/sending.ts';

/** Such as `/shop`, where a proxy or an app strips that from each request. Empty at the root of a host. */
export const basePath = (publicUrl: string): string => URL.parse(publicUrl)?.pathname.replace(/\/$/, '') ?? '';

export const orderUrl = (publicUrl: string, { orderId, linkSecret }: Session): string =>
  `${publicUrl}/orders/${orderId}/${linkSecret}`;

export const checkoutUrl = (publicUrl: string, { id, linkSecret }: Pick<Session, 'id' | 'linkSecret'>): string =>
  `${publicUrl}/checkout/${id}/${linkSecret}`;

export const linksUnder = (publicUrl: string): Links => ({
  order: (sale) => orderUrl(publicUrl, sale),
  checkout: (session) => checkoutUrl(publicUrl, session),
});

/** A fragment is never sent to a server, so the token reaches no log. */
export const consoleUrl = (publicUrl: string, token: string): string => `${publicUrl}/console/#token=${token}`;

export const approvalUrl = (publicUrl: string, id: string, secret: string): string =>
  `${publicUrl}/approvals/${id}/${secret}`;
