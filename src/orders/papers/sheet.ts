import { buffer } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import PDFDocument from 'pdfkit';

import { shipped } from '../../platform/shipped.ts';

/** One family that has Latin, Devanagari and the rupee sign. */
const REGULAR = fileURLToPath(shipped('dist/fonts/NotoSans_400Regular.ttf'));
const BOLD = fileURLToPath(shipped('dist/fonts/NotoSans_600SemiBold.ttf'));

// Lengths are in points, on A4.
export const MARGIN = 40;
export const WIDTH = 595.28 - 2 * MARGIN;
const BOTTOM = 780;

const INK = '#111827';
export const MUTED = '#5b6472';
export const TINT = '#f3f4f6';
export const HAIRLINE = '#d9dde3';

export interface Text {
  text: string | undefined;
  size?: number;
  bold?: boolean;
  color?: string;
}

/** Texts, one below the other. Those that are absent take no room. */
export interface Block {
  x: number;
  width: number;
  align?: 'left' | 'right';
  texts: Text[];
}

export const caption = (text: string): Text => ({ text, size: 7.5, color: MUTED });

/** pdfkit shapes a word by the script that it starts in, so Devanagari must start a word of its own. The font has no arrow. */
const printable = (text: string): string =>
  text
    .normalize()
    .replaceAll('→', '–')
    .replace(/[\p{Cc}\s]+/gu, ' ')
    .replace(/\p{sc=Latin}[^\p{L} ]*?(?=\p{sc=Devanagari})/gu, '$& ');

/** Pages that are filled from the top, with rows of blocks. */
export class Sheet {
  readonly pdf: PDFKit.PDFDocument;
  y = MARGIN;
  readonly #accent: string;

  constructor(info: PDFKit.DocumentInfo, accent: string) {
    this.#accent = accent;
    // Without margins pdfkit never breaks a page by itself.
    this.pdf = new PDFDocument({ size: 'A4', margin: 0, font: REGULAR, bufferPages: true, lang: 'en-IN', info });
    this.#band();
  }

  letterhead(shopName: string, orderId: string, title: string, remark = ''): void {
    this.row([
      { x: MARGIN, width: 330, texts: [{ text: shopName, size: 17, bold: true }, caption(`Order ${orderId}`)] },
      { x: MARGIN + 345, width: WIDTH - 345, align: 'right', texts: [{ text: title, size: 17 }, caption(remark)] },
    ]);
  }

  heightOf(blocks: Block[]): number {
    return Math.max(...blocks.map((block) => this.#flow(block)));
  }

  row(blocks: Block[]): void {
    this.y += Math.max(...blocks.map((block) => this.#flow(block, this.y)));
  }

  fill(height: number, color: string, x = MARGIN, width = WIDTH): void {
    this.pdf.rect(x, this.y, width, height).fill(color);
  }

  /** Starts a new page unless this one has the height left, and says whether it did. */
  makeRoom(height: number): boolean {
    if (this.y + height <= BOTTOM) return false;
    this.pdf.addPage();
    this.#band();
    this.y = MARGIN;
    return true;
  }

  finish(title: string): Promise<Buffer> {
    const { count } = this.pdf.bufferedPageRange();
    for (let page = 0; page < count; page++) {
      this.pdf.switchToPage(page);
      this.y = BOTTOM + 20;
      this.row([
        { x: MARGIN, width: WIDTH, texts: [caption(title)] },
        { x: MARGIN, width: WIDTH, align: 'right', texts: [caption(`Page ${page + 1} of ${count}`)] },
      ]);
    }
    this.pdf.end();
    return buffer(this.pdf);
  }

  #band(): void {
    this.pdf.rect(0, 0, this.pdf.page.width, 6).fill(this.#accent);
  }

  /** Answers a block's height, and draws it if it is told where. */
  #flow({ x, width, align, texts }: Block, top?: number): number {
    let height = 0;
    for (const { text, size = 9, bold, color = INK } of texts) {
      if (!text) continue;
      const line = printable(text);
      this.pdf.font(bold ? BOLD : REGULAR).fontSize(size);
      if (top !== undefined) this.pdf.fillColor(color).text(line, x, top + height, { width, align });
      height += this.pdf.heightOfString(line, { width });
    }
    return height;
  }
}
