import { html } from '../../platform/html.ts';
import type { Shop } from '../../shops/shop.ts';
import type { Paper } from '../../verticals/port.ts';
import { sellerOfRecord } from '../papers/seller.ts';
import type { Letter, Option, Row } from './letters.ts';

/** What every letter stands between. */
interface Stationery {
  shop: Shop;
  orderId?: string;
  link: string;
  /** The words of the link, where it does not lead to an order. */
  action?: string;
}

const VIEW_ORDER = 'View your order';

const closing = (shop: Shop, orderId?: string): string[] => [
  ...(orderId ? [`Order ${orderId}`] : []),
  ...sellerOfRecord(shop),
];

export function asText(letter: Letter, { shop, orderId, link, action = VIEW_ORDER }: Stationery): string {
  const { heading, opening, code, options = [], paper, lines, totals } = letter;
  const table = (rows: Row[]) => rows.map(({ label, amount }) => `${label}: ${amount}`);
  const paragraphs = [
    [heading],
    [opening],
    code ? [`Confirmation code: ${code}`] : [],
    ...options.map(({ summary, action, url }) => [summary, `${action}: ${url}`]),
    ...(paper?.sections ?? []).map((section) => [
      section.heading,
      ...section.rows.map((row) => row.join(': ').replaceAll('\n', ' ')),
    ]),
    table(lines),
    table(totals),
    paper?.conditions ?? [],
    [`${action}: ${link}`],
    closing(shop, orderId),
  ];
  return `${paragraphs.flatMap((paragraph) => paragraph.join('\n') || []).join('\n\n')}\n`;
}

const QUIET = 'color:#4b5563';
const RULE = 'border-bottom:1px solid #e5e7eb';

const subheading = (text: string) => html`<h2 style="margin:20px 0 4px;font-size:16px">${text}</h2>`;

const tableRow = ({ label, note, amount }: Row, style: string) => html`<tr style="${style}">
  <td style="padding:6px 12px 6px 0;overflow-wrap:anywhere">${label}${note && html`<br><span style="font-size:13px;${QUIET}">${note}</span>`}</td>
  <td style="padding:6px 0;text-align:right;vertical-align:top;white-space:nowrap">${amount}</td>
</tr>`;

const codeBox = (
  code: string,
) => html`<p style="margin:0 0 16px;padding:12px 16px;border-radius:6px;background:#f3f4f6">
  <span style="font-size:13px;${QUIET}">Confirmation code</span><br><b style="font-size:24px;letter-spacing:1px">${code}</b></p>`;

const optionBox = ({ summary, action, url }: Option) =>
  html`<p style="margin:0 0 10px;padding:12px 16px;border:1px solid #d1d5db;border-radius:6px;font-size:15px">${summary}<br>
  <a href="${url}" target="_blank" rel="noreferrer" style="color:#111827;font-weight:bold">${action}</a></p>`;

function sectionTable({ heading, rows }: Paper['sections'][number]) {
  const cells = rows.map(
    ([
      label,
      text,
    ]) => html`<tr style="vertical-align:top"><td style="width:32%;padding:3px 12px 3px 0;${QUIET}">${label}</td>
    <td style="padding:3px 0">${text.split('\n').map((line) => html`<div>${line}</div>`)}</td></tr>`,
  );
  return html`${subheading(heading)}<table style="width:100%;border-collapse:collapse;font-size:14px;overflow-wrap:anywhere">${cells}</table>`;
}

/** Styles are inline and nothing is fetched, since mail programs drop style sheets and block images. */
export function asHtml(letter: Letter, { shop, orderId, link, action = VIEW_ORDER }: Stationery): string {
  const { subject, heading, opening, code, options, paper, lines, totals } = letter;
  return html`<!doctype html>
<html lang="en">
<head><meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>${subject}</title></head>
<body style="margin:0;padding:16px;background:#f3f4f6;color:#111827;font:16px/1.5 Helvetica,Arial,sans-serif">
<div style="max-width:520px;margin:0 auto;padding:24px;background:#fff;border-top:6px solid ${shop.brand.color}">
  <p style="margin:0;font-weight:bold">${shop.name}</p>
  <h1 style="margin:16px 0 8px;font-size:24px;line-height:1.25">${heading}</h1>
  <p style="margin:0 0 16px">${opening}</p>
  ${code && codeBox(code)}${options?.map(optionBox)}${paper?.sections.map(sectionTable)}
  ${paper && totals.length > 0 && subheading('Payment')}
  <table style="width:100%;border-collapse:collapse${paper && ';font-size:14px'}">
    ${lines.map((row) => tableRow(row, RULE))}
    ${totals.map((row) => tableRow(row, row.main ? 'font-weight:bold' : QUIET))}
  </table>
  ${paper?.conditions.map((text) => html`<p style="margin:8px 0 0;font-size:13px;${QUIET}">${text}</p>`)}
  <p style="margin:24px 0"><a href="${link}" target="_blank" rel="noreferrer"
    style="display:inline-block;padding:10px 20px;border-radius:6px;background:#111827;color:#fff;text-decoration:none"
    >${action}</a></p>
  <p style="margin:0;font-size:13px;${QUIET};overflow-wrap:anywhere">
    ${closing(shop, orderId).map((line, index) => html`${index > 0 && html`<br>`}${line}`)}
  </p>
</div>
</body>
</html>`.markup;
}
