import { toBuffer } from '@bwip-js/node';
import { displayMoney } from '../../core/display-money.ts';
import { type Order, paidMinor, refundedMinor } from '../../core/order.ts';
import type { Shop } from '../../shops/shop.ts';
import type { Paper } from '../../verticals/port.ts';
import { sellerOfRecord } from './seller.ts';
import { type Block, caption, HAIRLINE, MARGIN, MUTED, Sheet, TINT, WIDTH } from './sheet.ts';

interface Printing {
  paper: Paper;
  code: string;
  shop: Pick<Shop, 'name' | 'seller' | 'brand'>;
  order: Order;
  nowMs: number;
}

const GAP = 14;
const PADDING = 4;
const LABEL_WIDTH = 135;
const CODE_WIDTH = 150;
const BARCODE_WIDTH = (WIDTH - GAP) / 2;
const BARCODE_HEIGHTS = { pdf417: 48, qrcode: 84 };

function drawHead(sheet: Sheet, { paper, code, shop, order }: Printing): void {
  sheet.letterhead(shop.name, order.id, paper.kind);
  const blocks: Block[] = [
    { x: MARGIN + GAP, width: WIDTH - CODE_WIDTH - 3 * GAP, texts: [{ text: paper.headline, size: 14, bold: true }] },
    {
      x: MARGIN + WIDTH - CODE_WIDTH - GAP,
      width: CODE_WIDTH,
      align: 'right',
      texts: [caption('Confirmation code'), { text: code, size: 19, bold: true }],
    },
  ];
  sheet.y += GAP;
  sheet.fill(sheet.heightOf(blocks) + 2 * GAP, TINT);
  sheet.y += GAP;
  sheet.row(blocks);
  sheet.y += GAP;
}

/** A heading is never left alone at the foot of a page. */
function drawHeading(sheet: Sheet, text: string, followingHeight: number): void {
  const blocks = [{ x: MARGIN, width: WIDTH, texts: [{ text, size: 10.5, bold: true }] }];
  sheet.y += GAP;
  sheet.makeRoom(sheet.heightOf(blocks) + PADDING + followingHeight);
  sheet.row(blocks);
  sheet.y += PADDING;
  sheet.fill(0.5, HAIRLINE);
}

function drawRows(sheet: Sheet, heading: string, rows: Block[][]): void {
  rows.forEach((blocks, index) => {
    const height = sheet.heightOf(blocks) + PADDING;
    if (index === 0) drawHeading(sheet, heading, height);
    sheet.makeRoom(height);
    sheet.y += PADDING;
    sheet.row(blocks);
  });
}

const labelled = ([label, text]: [string, string]): Block[] => [
  { x: MARGIN, width: LABEL_WIDTH - GAP, texts: [{ text: label, color: MUTED }] },
  { x: MARGIN + LABEL_WIDTH, width: WIDTH - LABEL_WIDTH, texts: text.split('\n').map((line) => ({ text: line })) },
];

/** Two to a row, each with the white margin that a scanner needs. */
async function drawBarcodes(sheet: Sheet, barcodes: Paper['barcodes']): Promise<void> {
  for (let first = 0; first < barcodes.length; first += 2) {
    const pair = barcodes.slice(first, first + 2);
    const captions = pair.map((barcode, column) => ({
      x: MARGIN + column * (BARCODE_WIDTH + GAP),
      width: BARCODE_WIDTH,
      texts: [caption(barcode.caption)],
    }));
    const height = Math.max(...pair.map(({ format }) => BARCODE_HEIGHTS[format]));
    sheet.y += GAP;
    sheet.makeRoom(height + PADDING + sheet.heightOf(captions));
    for (const [column, { format, text }] of pair.entries()) {
      const image = await toBuffer({ bcid: format, text, scale: 4, backgroundcolor: 'ffffff' });
      const fit: [number, number] = [BARCODE_WIDTH - 2 * GAP, height];
      sheet.pdf.image(image, captions[column]?.x, sheet.y, { fit, valign: 'bottom' });
    }
    sheet.y += height + PADDING;
    sheet.row(captions);
  }
}

function paymentRows(order: Order): [string, string][] {
  const amounts = { 'Paid, with tax': paidMinor(order), Refunded: refundedMinor(order) };
  return Object.entries(amounts)
    .filter(([, amountMinor]) => amountMinor > 0)
    .map(([label, amountMinor]) => [label, displayMoney(amountMinor, order.sale.quote.currency)]);
}

export async function renderPaper(printing: Printing): Promise<Buffer> {
  const { paper, code, shop, order, nowMs } = printing;
  const title = `${paper.kind} ${code}`;
  const sheet = new Sheet({ Title: title, Author: shop.name, CreationDate: new Date(nowMs) }, shop.brand.color);
  const sentence = (text: string): Block[] => [{ x: MARGIN, width: WIDTH, texts: [{ text, size: 8.5 }] }];
  drawHead(sheet, printing);
  for (const { heading, rows } of paper.sections) drawRows(sheet, heading, rows.map(labelled));
  await drawBarcodes(sheet, paper.barcodes);
  drawRows(sheet, 'Payment', [
    ...paymentRows(order).map(labelled),
    labelled(['Seller', sellerOfRecord(shop).join(' · ')]),
  ]);
  drawRows(sheet, 'Conditions', paper.conditions.map(sentence));
  return sheet.finish(title);
}
