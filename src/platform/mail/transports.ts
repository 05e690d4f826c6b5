import type { Transporter } from 'nodemailer';
import { isLoopback } from '../targets.ts';
import { SECOND_MS } from '../time.ts';
import type { SesSettings } from './ses.ts';

const CONNECT_TIMEOUT_MS = 10 * SECOND_MS;
const SILENCE_TIMEOUT_MS = 20 * SECOND_MS;

export type MailRoute = { smtp: string } | { ses: SesSettings };

export function routeOf(mailUrl: string): MailRoute {
  const { protocol, hostname } = new URL(mailUrl);
  return protocol === 'ses:' ? { ses: { region: hostname } } : { smtp: mailUrl };
}

/** The libraries are loaded with the first mail, to keep startup fast. */
export async function openTransport(route: MailRoute): Promise<Transporter> {
  const { createTransport } = await import('nodemailer');
  if ('smtp' in route) {
    const url = new URL(route.smtp);
    return createTransport({
      url: route.smtp,
      // Otherwise whoever is on the path could hide STARTTLS, and read the password.
      requireTLS: url.password !== '' && !isLoopback(url),
      connectionTimeout: CONNECT_TIMEOUT_MS,
      greetingTimeout: CONNECT_TIMEOUT_MS,
      socketTimeout: SILENCE_TIMEOUT_MS,
    });
  }
  const { createSesTransport } = await import('./ses.ts');
  return createTransport(await createSesTransport(route.ses, SILENCE_TIMEOUT_MS));
}

const SES_REFUSALS = ['MessageRejected', 'BadRequestException'];
const ABOUT_THE_MAIL = ['RCPT TO', 'DATA'];

/**
 * Servers often wait for the recipient or the mail before they refuse the sender: one that SES has yet to verify, no
 * login (530), a bad address (5.1.7, 5.1.8), a spent quota (5.4.5), or no right to relay (5.7).
 */
const ABOUT_THE_SENDER = /not verified|\b(530|5\.1\.[78]|5\.4\.5|5\.7\.\d+)[ -]/i;

/** A no to this recipient or this mail. A bad password or sender is not one: once it is mended, the mail can go. */
export const refusedForGood = (error: Error & { command?: string; responseCode?: number }): boolean =>
  !ABOUT_THE_SENDER.test(error.message) &&
  (SES_REFUSALS.includes(error.name) ||
    (ABOUT_THE_MAIL.includes(error.command ?? '') && (error.responseCode ?? 0) >= 500));
