import { pipeline, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { Refusal } from '../../../core/refusal.ts';
import type { Targets } from '../../../platform/targets.ts';

const GZIP_MAGIC = Buffer.from([0x1f, 0x8b]);

export interface Address {
  url: string;
  /** The whole value of the header. */
  authorization?: string;
}

const failed = (why: string) => new Refusal('conflict', 'download_failed', `${why} Nothing was changed.`);

/** Unpacks gzip, whether it is the file's own or the server's. Its checksum also shows a download that was cut short. */
async function* unpacked(body: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const chunks = body[Symbol.asyncIterator]();
  try {
    const { value: first = Buffer.alloc(0) } = await chunks.next();
    const whole = Readable.from(
      (async function* () {
        yield first;
        yield* { [Symbol.asyncIterator]: () => chunks };
      })(),
    );
    yield* first.subarray(0, 2).equals(GZIP_MAGIC) ? pipeline(whole, createGunzip(), () => {}) : whole;
  } catch (error) {
    throw failed(`The download was cut short (${(error as Error).message}).`);
  }
}

export async function download(
  targets: Targets,
  { url, authorization }: Address,
  signal: AbortSignal,
): Promise<{ bytes: AsyncIterable<Buffer>; modifiedAt?: Date }> {
  const { statusCode, headers, body } = await targets
    .get(url, { 'accept-encoding': 'gzip', ...(authorization && { authorization }) }, signal)
    .catch((error: NodeJS.ErrnoException) => {
      throw failed(`The file could not be fetched (${error.message || error.code}).`);
    });
  if (statusCode !== 200) {
    await body.dump();
    throw failed(`The file's server answered ${statusCode}. Check the URL and its authorization.`);
  }
  const modifiedMs = Date.parse(String(headers['last-modified']));
  // Servers that do not know say 1970.
  return { bytes: unpacked(body), modifiedAt: modifiedMs > 0 ? new Date(modifiedMs) : undefined };
}
