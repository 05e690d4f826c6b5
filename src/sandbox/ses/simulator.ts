import { randomUUID } from 'node:crypto';
import Fastify, { type FastifyReply } from 'fastify';
import { z } from 'zod';
import type { CaughtMail, Inbox } from '../../platform/mail/mailer.ts';
import type { MailRoute } from '../../platform/mail/transports.ts';
import { BoundedMap } from '../bounded-map.ts';

const MAX_MAILS = 200;
const MAX_REQUEST_BYTES = 1024 * 1024;

const REGION = 'us-east-1';
const CREDENTIALS = { accessKeyId: 'sandbox', secretAccessKey: 'sandbox' };
const SIGNED = new RegExp(`^AWS4-HMAC-SHA256 Credential=${CREDENTIALS.accessKeyId}/\\d{8}/${REGION}/ses/aws4_request,`);

const sendEmail = z.object({
  FromEmailAddress: z.string(),
  Destination: z.object({ ToAddresses: z.array(z.string()).min(1).max(50) }),
  Content: z.object({ Raw: z.object({ Data: z.base64() }) }),
});

interface Accepted {
  id: string;
  to: string;
  mime: Buffer;
  receivedAtMs: number;
}

interface SesSimulator {
  /** It names an endpoint and credentials, so the transport never looks for real ones. */
  route: MailRoute;
  inbox: Inbox;
  close(): Promise<void>;
}

const refuse = (reply: FastifyReply, status: number, type: string, message: string) =>
  reply.code(status).header('x-amzn-errortype', type).send({ message });

async function read({ mime, ...accepted }: Accepted): Promise<CaughtMail> {
  const { default: PostalMime } = await import('postal-mime');
  const {
    messageId = '',
    from,
    replyTo,
    subject = '',
    text = '',
    html = '',
    attachments: parts,
  } = await PostalMime.parse(mime);
  const sender = { senderName: from?.name ?? '', from: from?.address ?? '', replyTo: replyTo?.[0]?.address };
  const attachments = parts.map((part) => ({
    filename: part.filename ?? '',
    bytes: Buffer.from(part.content as ArrayBuffer),
  }));
  return { ...accepted, ...sender, messageId, subject, text, html, attachments };
}

/** SES v2's SendEmail for raw messages. It delivers nothing, and rejects addresses that end in `.invalid`. */
export async function startSesSimulator(): Promise<SesSimulator> {
  const mails = new BoundedMap<string, Accepted>(MAX_MAILS);
  const app = Fastify({ bodyLimit: MAX_REQUEST_BYTES, forceCloseConnections: true });
  app.setErrorHandler((error: Error, _request, reply) => refuse(reply, 400, 'BadRequestException', error.message));
  app.post('/v2/email/outbound-emails', async ({ headers, body }, reply) => {
    if (!SIGNED.test(headers.authorization ?? '')) {
      return refuse(reply, 403, 'UnrecognizedClientException', 'The request is not signed for this account.');
    }
    const { Destination, Content } = sendEmail.parse(body);
    if (Destination.ToAddresses.some((address) => address.endsWith('.invalid'))) {
      return refuse(reply, 400, 'MessageRejected', 'This address cannot be sent to.');
    }
    const id = randomUUID();
    const mime = Buffer.from(Content.Raw.Data, 'base64');
    mails.set(id, { id, to: Destination.ToAddresses.join(', '), mime, receivedAtMs: Date.now() });
    return { MessageId: id };
  });
  const endpoint = await app.listen({ host: '127.0.0.1', port: 0 });
  return {
    route: { ses: { endpoint, region: REGION, credentials: CREDENTIALS } },
    inbox: () => Promise.all([...mails.values()].reverse().map(read)),
    close: () => app.close(),
  };
}
