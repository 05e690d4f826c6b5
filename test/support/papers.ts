import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { extractImages, extractText, getDocumentProxy } from 'unpdf';
import { expect } from 'vitest';
import { prepareZXingModule, readBarcodes } from 'zxing-wasm/reader';
import { admin } from './shop.ts';
import { waitUntil } from './tillgate.ts';

// Without the binary, the library would download it.
const wasmBinary = readFileSync(new URL(import.meta.resolve('zxing-wasm/reader/zxing_reader.wasm')));
prepareZXingModule({ overrides: { wasmBinary } });

/** ZXing shares no code with the library that drew the image. */
async function scanBarcode({ data, width, height }) {
  const channels = data.length / (width * height);
  const rgba = Uint8ClampedArray.from({ length: width * height * 4 }, (_, index) =>
    index % 4 === 3 ? 255 : data[(index >> 2) * channels],
  );
  const [barcode] = await readBarcodes(
    { data: rgba, width, height },
    { formats: ['QRCode', 'PDF417'], textMode: 'Plain' },
  );
  return barcode.text;
}

/** A PDF's words, and what its barcodes say. With SCREENSHOT_DIR set, a named one is kept there. */
export async function readPdf(bytes, name) {
  const { SCREENSHOT_DIR } = process.env;
  if (SCREENSHOT_DIR && name) writeFileSync(join(SCREENSHOT_DIR, `${name}.pdf`), bytes);
  const pdf = await getDocumentProxy(new Uint8Array(bytes));
  const images = [];
  for (let page = 1; page <= pdf.numPages; page++) images.push(...(await extractImages(pdf, page)));
  const barcodes = await Promise.all(images.map(scanBarcode));
  return { words: (await extractText(pdf, { mergePages: true })).text.replace(/\s+/g, ' '), barcodes };
}

/** Waits for a mail about the order whose subject matches, and answers the latest. */
export const mailAbout = (server, orderId, subject) =>
  waitUntil(async () => {
    const { data } = (await admin(server, 'GET', '/sandbox/inbox')).body;
    const mail = data.find((each) => each.text.includes(orderId) && subject.test(each.subject));
    expect(mail).toBeDefined();
    return { ...mail, files: mail.attachments.map(({ base64 }) => Buffer.from(base64, 'base64')) };
  });
