import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import { runsInstallation } from '../../authority/operators/roles.ts';
import { Refusal } from '../../core/refusal.ts';
import { html } from '../../platform/html.ts';
import type { CaughtMail } from '../../platform/mail/mailer.ts';
import { sameSecret } from '../../platform/secrets.ts';
import { isoTime } from '../../platform/time.ts';
import type { Door, Services } from '../door.ts';
import { extendContentSecurityPolicy } from '../http/headers.ts';
import { listOf } from '../http/paging.ts';
import { limitUnauthenticated } from '../http/rate-limits.ts';
import { findStaff } from './identity.ts';
import { described } from './route.ts';

function readInbox({ inbox }: Services): Promise<CaughtMail[]> {
  if (inbox) return inbox();
  throw new Refusal('not_found', 'not_found', 'Only a sandbox without TILLGATE_MAIL_URL has an inbox.');
}

const mailBody = z.object({
  id: z.string(),
  message_id: z.string(),
  from: z.object({ name: z.string(), address: z.string() }),
  reply_to: z.string().nullable(),
  to: z.string(),
  subject: z.string(),
  text: z.string(),
  html: z.string(),
  attachments: z.array(z.object({ filename: z.string(), base64: z.string() })),
  received_at: z.iso.datetime(),
});

const filesOf = ({ attachments = [] }: CaughtMail) =>
  attachments.map(({ filename, bytes }) => ({ filename, base64: bytes.toString('base64') }));

const renderMail = (mail: CaughtMail): z.input<typeof mailBody> => ({
  id: mail.id,
  message_id: mail.messageId,
  from: { name: mail.senderName, address: mail.from },
  reply_to: mail.replyTo ?? null,
  to: mail.to,
  subject: mail.subject,
  text: mail.text,
  html: mail.html,
  attachments: filesOf(mail),
  received_at: isoTime(mail.receivedAtMs),
});

export const inboxRoutes: Door = async (app, services) => {
  app.get(
    '/admin/v1/sandbox/inbox',
    described('List the latest mails, newest first. Sandbox only', {}, listOf(mailBody)),
    async () => ({ data: (await readInbox(services)).map(renderMail), next_cursor: null }),
  );
};

const entry = (mail: CaughtMail, open: boolean) => html`<li>
  <a href="?mail=${mail.id}" aria-current="${String(open)}"><b>${mail.subject}</b><br><small>${mail.to}</small></a>
</li>`;

/** The frame has no origin and runs no script. Its links open in a new tab. */
const reading = (mail: CaughtMail) => html`<h2>${mail.subject}</h2>
  <p><small>From ${mail.senderName} &lt;${mail.from}&gt; to ${mail.to}<br>${isoTime(mail.receivedAtMs)}</small></p>
  ${filesOf(mail).map(({ filename, base64 }) => html`<p><a download="${filename}" href="data:application/pdf;base64,${base64}">${filename}</a></p>`)}
  <iframe title="The mail" sandbox="allow-popups allow-popups-to-escape-sandbox" srcdoc="${mail.html}"></iframe>
  <details><summary>As plain text</summary><pre>${mail.text}</pre></details>`;

const page = (mails: CaughtMail[], open: CaughtMail | undefined) => html`<!doctype html>
<html lang="en">
<head><meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>Sandbox inbox</title>
<style>
  body { display: flex; flex-wrap: wrap; gap: 0 2rem; max-width: 70rem; margin: 1rem auto; padding: 0 1rem;
    font: 16px/1.4 system-ui, sans-serif; color: #111827; overflow-wrap: anywhere }
  h1 { width: 100% } h2 { margin: 0.5rem 0 0; font-size: 1.2rem } small { color: #4b5563 } pre { white-space: pre-wrap }
  nav { flex: 1 16rem; max-height: 80vh; overflow: auto } main { flex: 3 24rem; min-width: 0 }
  ul { margin: 0; padding: 0; list-style: none }
  li a { display: block; padding: 0.6rem; border-bottom: 1px solid #e5e7eb; color: inherit; text-decoration: none }
  [aria-current=true] { background: #eef2ff } iframe { width: 100%; height: 44rem; border: 0 }
</style></head>
<body>
  <h1>Sandbox inbox</h1>
  ${mails.length > 0 && html`<nav aria-label="Mails"><ul>${mails.map((mail) => entry(mail, mail === open))}</ul></nav>`}
  <main>${open ? reading(open) : html`<p>No mail yet. Buy something, and give an email address.</p>`}</main>
</body>
</html>`;

function passwordOf({ headers }: FastifyRequest): string | undefined {
  const [, encoded] = /^Basic +(\S+)$/i.exec(headers.authorization ?? '') ?? [];
  return (
    encoded &&
    Buffer.from(encoded, 'base64')
      .toString()
      .replace(/^[^:]*:/, '')
  );
}

/** Apart from the admin door, which must not take a password: a browser resends one with any site's requests. */
export const inboxDoor: Door = async (app, services) => {
  if (!services.sandbox) return;
  const schema = { hide: true, querystring: z.object({ mail: z.string().optional() }) };
  app.get('/sandbox/inbox', { schema }, async (request, reply) => {
    const staff = sameSecret(passwordOf(request) ?? '', services.adminKey)
      ? 'admin'
      : await findStaff(services, request);
    if (!staff || !runsInstallation(staff, services.sandbox)) {
      await limitUnauthenticated(request);
      reply.code(401).header('www-authenticate', 'Basic realm="Sandbox inbox", charset="UTF-8"');
      return 'Sign in with any user name, and the admin key as the password.';
    }
    const mails = await readInbox(services);
    extendContentSecurityPolicy(reply, { styleSrc: ["'unsafe-inline'"] });
    reply.type('text/html; charset=utf-8');
    return page(mails, mails.find(({ id }) => id === request.query.mail) ?? mails[0]).markup;
  });
};
