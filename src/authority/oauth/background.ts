import { html } from '../../platform/html.ts';
import type { Mailer } from '../../platform/mail/mailer.ts';
import { MINUTE_MS } from '../../platform/time.ts';
import type { Shop } from '../../shops/shop.ts';
import { CODE_MINUTES, type CodeMail, deleteOldCodes, SEND_CODE } from './codes.ts';
import { deleteStaleRecords } from './records.ts';
import type { Authority } from './resources.ts';

const TIDY_EVERY_MS = 10 * MINUTE_MS;

/** It does not name the client: a stranger chooses both that name and the address. */
function letter({ name, brand }: Shop, code: string) {
  const subject = `${code} is your code for ${name}`;
  const opening = `Enter this code to connect an assistant to ${name}. It works once, for ${CODE_MINUTES} minutes.`;
  const warning = 'Do not give it to anyone, or type it into a chat. If you did not ask for it, ignore this mail.';
  const page = html`<!doctype html>
<html lang="en">
<head><meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>${subject}</title></head>
<body style="margin:0;padding:16px;color:#111827;font:16px/1.5 Helvetica,Arial,sans-serif">
<div style="max-width:520px;margin:0 auto;border-top:6px solid ${brand.color}">
  <p>${opening}</p>
  <p style="font-size:32px;font-weight:bold;letter-spacing:6px">${code}</p>
  <p style="font-size:13px;color:#4b5563">${warning}</p>
</div>
</body>
</html>`;
  return { subject, text: `${opening}\n\n${code}\n\n${warning}\n`, html: page.markup };
}

function mailCodes({ outbox, shops, secrets, log }: Authority, mailer: Mailer): void {
  outbox.handle(SEND_CODE, async (shopId, { id, sealed }, ageMs) => {
    if (ageMs >= CODE_MINUTES * MINUTE_MS) return 'done';
    const shop = await shops.read(shopId);
    const { email, code } = secrets.unseal<CodeMail>(sealed);
    const dispatch = await mailer.send({ id, senderName: shop.name, to: email, ...letter(shop, code) });
    if (dispatch.status !== 'sent') log.warn({ shop: shopId, cause: dispatch.cause }, 'A sign-in code was not sent');
    return dispatch.status === 'failed' ? 'later' : 'done';
  });
}

/** Mails sign-in codes, and deletes what has expired. The result stops it. */
export function startOauthWork(authority: Authority, mailer: Mailer | undefined): () => Promise<void> {
  if (mailer) mailCodes(authority, mailer);
  return authority.scheduler.repeat(TIDY_EVERY_MS, async () => {
    await deleteStaleRecords(authority);
    await deleteOldCodes(authority);
  });
}
