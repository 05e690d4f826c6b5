import { percentOf, portion } from '../../../core/money.ts';
import { mergeTaxes } from '../../../core/tax.ts';
import { type Block, HAIRLINE, MARGIN, MUTED, type Sheet, type Text, TINT, WIDTH } from '../../papers/sheet.ts';
import type { InvoiceItem } from '../content.ts';
import { bareRupees, displayRupees } from '../rupees.ts';

const PADDING = 5;
const SIZE = 8;

interface Column {
  heading: string;
  /** The one column without a width takes what is left. */
  width?: number;
  align?: 'left';
  /** A value, and a remark below it. */
  cell(item: InvoiceItem, index: number): [string | undefined, string?];
}

function pricing({ quantity, taxableMinor, discountMinor, collected }: InvoiceItem): string | undefined {
  if (collected) return 'Collected for others, and not a taxable supply';
  if (quantity === 0) return undefined;
  const each = `${displayRupees(portion(taxableMinor + discountMinor, 1, quantity))} each before tax`;
  return discountMinor > 0 ? `${each}, less a discount of ${displayRupees(discountMinor)} in all` : each;
}

function columnsFor(items: InvoiceItem[]): Column[] {
  // Figures never wrap: their columns grow with the largest.
  const width = Math.max(58, 14 + 4.4 * bareRupees(Math.max(...items.map((item) => item.totalMinor))).length);
  const taxColumn = (name: string): Column => ({
    heading: `${name} ₹`,
    width: width - 6,
    cell({ taxes }) {
      const tax = taxes.find((candidate) => candidate.name === name);
      return tax ? [bareRupees(tax.amountMinor), `${percentOf(tax.ratePpm)}%`] : ['–'];
    },
  });
  return [
    { heading: '#', width: 26, align: 'left', cell: (_, index) => [String(index + 1)] },
    { heading: 'Description', align: 'left', cell: (item) => [item.description, pricing(item)] },
    { heading: 'HSN/SAC', width: 50, align: 'left', cell: (item) => [item.hsn ?? '–'] },
    {
      heading: 'Qty',
      width: 44,
      cell: ({ quantity, service }) => (quantity > 0 ? [String(quantity), service ? '' : 'NOS'] : ['–']),
    },
    { heading: 'Taxable ₹', width, cell: (item) => [item.collected ? '–' : bareRupees(item.taxableMinor)] },
    ...Array.from(new Set(mergeTaxes(items).map((tax) => tax.name)), taxColumn),
    { heading: 'Total ₹', width, cell: (item) => [bareRupees(item.totalMinor)] },
  ];
}

function blocksOf(columns: Column[], textsOf: (column: Column) => Text[]): Block[] {
  const spare = columns.reduce((left, { width = 0 }) => left - width, WIDTH);
  let x = MARGIN;
  return columns.map((column) => {
    const { width = spare, align = 'right' } = column;
    x += width;
    return { x: x - width + PADDING, width: width - 2 * PADDING, align, texts: textsOf(column) };
  });
}

/** No row is split between pages, and each page repeats the headings. */
export function drawItems(sheet: Sheet, items: InvoiceItem[]): void {
  const columns = columnsFor(items);
  const headings = blocksOf(columns, ({ heading }) => [{ text: heading, size: 7.5, bold: true, color: MUTED }]);
  const drawRow = (blocks: Block[]) => {
    sheet.y += PADDING;
    sheet.row(blocks);
    sheet.y += PADDING;
  };
  items.forEach((item, index) => {
    const blocks = blocksOf(columns, ({ cell }) => {
      const [value, remark] = cell(item, index);
      return [
        { text: value, size: SIZE },
        { text: remark, size: 7, color: MUTED },
      ];
    });
    const headingsHeight = sheet.heightOf(headings) + 2 * PADDING;
    if (sheet.makeRoom(headingsHeight + sheet.heightOf(blocks) + 2 * PADDING) || index === 0) {
      sheet.fill(headingsHeight, TINT);
      drawRow(headings);
    }
    drawRow(blocks);
    sheet.fill(0.5, HAIRLINE);
  });
}
