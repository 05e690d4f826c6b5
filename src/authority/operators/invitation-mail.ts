import { asHtml, asText } from '../../orders/mail/layout.ts';
import { newId } from '../../platform/ids.ts';
import type { Mailer } from '../../platform/mail/mailer.ts';
import type { Platform } from '../../platform/platform.ts';
import { utcTime } from '../../platform/time.ts';
import type { Shops } from '../../shops/shops.ts';
import { findLink, MAIL_INVITATION } from './invitations.ts';

/** A mail is tried for as long as its link works. */
export function mailInvitations(
  platform: Platform & { shops: Shops },
  mailer: Mailer,
  linkTo: (token: string) => string,
): void {
  platform.outbox.handle(MAIL_INVITATION, async (shopId, { sealedToken }) => {
    const token = platform.secrets.unseal<string>(sealedToken);
    const link = await findLink(platform, token);
    if (!link) return 'done';
    const shop = await platform.shops.read(shopId);
    const subject = `You are invited to the console of ${shop.name}`;
    const opening = [
      `${link.invitedBy ?? 'The administrator'} has invited you, with the role "${link.role.replace('_', '-')}".`,
      `The link works once, until ${utcTime(link.expiresAt.getTime())}. Do not forward it.`,
    ].join(' ');
    const letter = { subject, heading: 'Your invitation', opening, lines: [], totals: [] };
    const stationery = { shop, link: linkTo(token), action: 'Accept the invitation' };
    const [text, html] = [asText(letter, stationery), asHtml(letter, stationery)];
    const sent = await mailer.send({ id: newId('invite'), senderName: shop.name, to: link.email, subject, text, html });
    if (sent.status === 'sent') return 'done';
    platform.log.warn({ shop: shopId, cause: sent.cause.replaceAll(token, '…') }, 'An invitation was not sent');
    return sent.status === 'failed' ? 'later' : 'done';
  });
}
