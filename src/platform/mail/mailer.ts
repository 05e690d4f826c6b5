import { setTimeout as sleep } from 'node:timers/promises';
import type { Transporter } from 'nodemailer';
import { SECOND_MS } from '../time.ts';
import { type MailRoute, openTransport, refusedForGood } from './transports.ts';

interface Mail {
  /** Becomes the Message-ID, by which a mailbox can tell that a retry is the same mail. */
  id: string;
  senderName: string;
  replyTo?: string;
  to: string;
  subject: string;
  text: string;
  html: string;
  attachments?: { filename: string; bytes: Buffer }[];
}

/** A mail as the sandbox's inbox holds it. Its `id` is the inbox's own. */
export interface CaughtMail extends Mail {
  messageId: string;
  from: string;
  receivedAtMs: number;
}

/** The latest mails, newest first. */
export type Inbox = () => Promise<CaughtMail[]>;

/** `refused` is final. `failed` may pass, or be mended by whoever runs the server. */
type Dispatch = { status: 'sent' } | { status: 'refused' | 'failed'; cause: string };

export class Mailer {
  #transport?: Promise<Transporter>;
  #nextTurnMs = 0;
  readonly #route: MailRoute;
  readonly #from: string;
  readonly #perSecond: number;

  constructor(route: MailRoute, from: string, perSecond: number) {
    this.#route = route;
    this.#from = from;
    this.#perSecond = perSecond;
  }

  /** Mail services refuse bursts, and a rush of sales has better uses for the processor. */
  #turn(): Promise<void> {
    const waitMs = Math.max(0, this.#nextTurnMs - Date.now());
    this.#nextTurnMs = Date.now() + waitMs + SECOND_MS / this.#perSecond;
    return sleep(waitMs);
  }

  async send({ id, senderName, replyTo, to, subject, text, html, attachments }: Mail): Promise<Dispatch> {
    this.#transport ??= openTransport(this.#route);
    const transport = await this.#transport;
    await this.#turn();
    try {
      await transport.sendMail({
        messageId: `<${id}@${this.#from.split('@').at(-1)}>`,
        from: { name: senderName.replace(/\s+/g, ' '), address: this.#from },
        // As an object it is one address. As text it would be parsed as a list.
        to: { name: '', address: to },
        replyTo,
        subject,
        text,
        html,
        attachments: attachments?.map(({ filename, bytes }) => ({ filename, content: bytes })),
        headers: { 'Auto-Submitted': 'auto-generated' },
      });
      return { status: 'sent' };
    } catch (error) {
      // Servers quote the address, and the cause goes to the log.
      const cause = (error as Error).message.replaceAll(to, 'the recipient');
      return { status: refusedForGood(error as Error) ? 'refused' : 'failed', cause };
    }
  }
}
