import { AwsClient } from 'aws4fetch';
import type { SentMessageInfo, Transport } from 'nodemailer';

interface AwsCredentials {
  accessKeyId: string;
  secretAccessKey: string;
  sessionToken?: string;
}

export interface SesSettings {
  region: string;
  /** The default is the region's public endpoint. */
  endpoint?: string;
  /** The default is the AWS SDK's chain: the environment, shared files, web identity, then the task's or host's role. */
  credentials?: AwsCredentials;
}

/** `name` is the error type that SES reports, such as `MessageRejected`. */
async function readSesError(response: Response): Promise<Error> {
  const { message } = (await response.json().catch(() => ({}))) as { message?: string };
  const name = response.headers.get('x-amzn-errortype')?.split(':')[0] ?? 'Error';
  return Object.assign(new Error(message ?? `SES answered ${response.status}`), { name });
}

/** Sends each message once through SES v2's SendEmail. The outbox does the retrying. */
export async function createSesTransport(
  { region, endpoint = `https://email.${region}.amazonaws.com`, credentials }: SesSettings,
  timeoutMs: number,
): Promise<Transport> {
  const getCredentials: () => Promise<AwsCredentials> = credentials
    ? async () => credentials
    : (await import('@aws-sdk/credential-provider-node')).defaultProvider({ clientConfig: { region } });

  async function sendEmail({ message }: Parameters<Transport['send']>[0]): Promise<SentMessageInfo> {
    const envelope = message.getEnvelope();
    const mime = (await message.build()).toString().replace(/\r?\n/g, '\r\n');
    const client = new AwsClient({ ...(await getCredentials()), service: 'ses', region, retries: 0 });
    const response = await client.fetch(`${endpoint}/v2/email/outbound-emails`, {
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({
        // The encoded header, since the envelope's sender has no display name.
        FromEmailAddress: /^From: (.*)/m.exec(mime.replace(/\r\n(?=[ \t])/g, ''))?.[1],
        Destination: { ToAddresses: envelope.to },
        Content: { Raw: { Data: Buffer.from(mime).toString('base64') } },
      }),
      signal: AbortSignal.timeout(timeoutMs),
    });
    if (!response.ok) throw await readSesError(response);
    return { envelope, messageId: message.messageId(), response: await response.text() };
  }

  return {
    name: 'SES',
    version: '2',
    send: (mail, callback) => void sendEmail(mail).then((info) => callback(null, info), callback),
  };
}
