import { displayMoney } from '../../core/display-money.ts';
import { lossOf, purposeOf } from '../../core/exchange.ts';
import { asHtml, asText } from '../../orders/mail/layout.ts';
import type { Letter } from '../../orders/mail/letters.ts';
import type { Mailer } from '../../platform/mail/mailer.ts';
import { utcTime } from '../../platform/time.ts';
import type { Shop } from '../../shops/shop.ts';
import type { Context } from '../context.ts';
import { type ApprovalRecord, decidingSecret, findApproval } from './approval-records.ts';
import { ASK_APPROVER } from './approvals.ts';

/** The agent's justification is left for the page, where it can be marked as such and holds no link. */
function letterFor(shop: Shop, { session, summary, askedBy, reasons, expiresAtMs }: ApprovalRecord): Letter {
  const { quote } = session;
  const money = (amountMinor: number) => displayMoney(amountMinor, quote.currency);
  const purpose = purposeOf(session);
  const lossMinor = lossOf(quote);
  const stake = lossMinor > 0 ? `that forfeits ${money(lossMinor)}` : `of ${money(quote.totalMinor)}`;
  const sums = { Forfeited: lossMinor, Refunded: quote.exchange?.refundMinor ?? 0, 'To pay': quote.totalMinor };
  const opening = [
    `An assistant${askedBy.email ? ` acting for ${askedBy.email}` : ''} asks for this: ${summary.replace(/\.$/, '')}.`,
    ...reasons.map(({ message }) => message),
    `Nothing happens unless you approve it by ${utcTime(expiresAtMs)}.`,
    'Whoever has the link can decide, so do not forward it or give it to an assistant.',
  ];
  return {
    subject: `${shop.name}: approve a ${purpose} ${stake}?`,
    heading: `A ${purpose} needs your approval`,
    opening: opening.join(' '),
    lines: [],
    totals: Object.entries(sums).flatMap(([label, amountMinor]) =>
      amountMinor > 0 ? { label, amount: money(amountMinor), main: true } : [],
    ),
  };
}

/** A mail is tried for as long as its question stands. Without a mailer, the shop's operators are left to decide. */
export function mailApprovers(
  context: Context,
  mailer: Mailer | undefined,
  linkTo: (id: string, secret: string) => string,
): void {
  context.outbox.handle(ASK_APPROVER, async (shopId, { approvalId: id }) => {
    const approval = await findApproval(context, id);
    if (approval?.status !== 'pending' || !approval.approver) return 'done';
    const shop = await context.shops.read(shopId);
    const letter = letterFor(shop, approval);
    const stationery = { shop, link: linkTo(id, decidingSecret(context, id)), action: 'Review and decide' };
    const dispatch = (await mailer?.send({
      id,
      senderName: shop.name,
      replyTo: shop.seller?.email,
      to: approval.approver,
      subject: letter.subject,
      text: asText(letter, stationery),
      html: asHtml(letter, stationery),
    })) ?? { status: 'refused', cause: 'TILLGATE_MAIL_URL is not set' };
    if (dispatch.status === 'sent') return 'done';
    const again = dispatch.status === 'failed';
    // A mail server's complaint may quote a link that it disliked.
    const about = { shop: shopId, approval: id, cause: dispatch.cause.replaceAll(decidingSecret(context, id), '…') };
    context.log[again ? 'warn' : 'error'](about, `An approver was not mailed${again ? ' yet' : ''}`);
    return again ? 'later' : 'done';
  });
}
