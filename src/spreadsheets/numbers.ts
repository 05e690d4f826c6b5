import { exponentOf, isCurrency, MAX_AMOUNT_MINOR, parseDecimal, toDecimal } from '../core/money.ts';
import type { DecimalMark } from './conventions.ts';
import { badCell, type Cell, required } from './source-row.ts';

const MAX_NUMBER_CHARS = 40;
const UNGROUPED = /^(?<whole>\d*)(?:[.,](?<fraction>\d*))?$/;
/** Thousands (or India's lakhs) under one separator, then decimals under another. */
const GROUPED =
  /^(?<whole>[1-9]\d{0,2}(?<gap>[.,'’\s])(?:(?:\d{3}\k<gap>)*|(?:\d{2}\k<gap>)*)\d{3})(?:(?!\k<gap>)[.,](?<fraction>\d+))?$/;
const THOUSANDS_OR_DECIMALS = /^[1-9]\d{0,2}(?<mark>[.,])\d{3}$/;
/** Digits with whatever stands before and after them. The dot of "Rs.500" is not a decimal point. */
const AMOUNT = /^(?<before>\D*?\p{L}\.|\D*?)(?<digits>[.,]?\d(?:[\d.,'’\s]*\d)?)(?<after>\D*)$/u;
const FULL_WIDTH = /[\uFF01-\uFFE6]/g;
const LOCAL_SYMBOLS: Record<string, string[]> = { inr: ['rs'], jpy: ['円'], cny: ['元'], chf: ['fr'] };

/** Rewrites a number from any locale as a plain decimal. `places` is how many decimals its unit has. */
export function toPlainDecimal(digits: string, places: number, cell: Cell): string | undefined {
  if (digits.length > MAX_NUMBER_CHARS) return undefined;
  if (/^\d+$/.test(digits)) return digits;
  const mark = THOUSANDS_OR_DECIMALS.exec(digits)?.groups?.mark;
  if (mark && !(mark === '.' && places >= 3)) {
    const decimalMark = cell.conventions?.resolveDecimalMark();
    if (decimalMark) return digits.replace(mark, decimalMark === mark ? '.' : '');
    if (mark === ',' && places === 0) return digits.replace(mark, '');
    const fix = `Write ${digits.replace(mark, '')}, or use a point and ${places} decimal places`;
    throw badCell(cell, `is ambiguous: "${mark}" could mark thousands or decimals. ${fix}.`);
  }
  const { whole, fraction = '' } = (UNGROUPED.exec(digits) ?? GROUPED.exec(digits))?.groups ?? {};
  if (fraction && !mark) cell.conventions?.recordDecimalMark(digits.at(-fraction.length - 1) as DecimalMark);
  return whole === undefined ? undefined : `${whole.replace(/\D/g, '')}.${fraction}`;
}

const symbolsByCurrency = new Map<string, Set<string>>();

/** The ways to write a currency beside an amount, in lower case: "usd", "$", "us$". */
function symbolsOf(currency: string): Set<string> {
  const known = symbolsByCurrency.get(currency);
  if (known) return known;
  const [wide = '', narrow = ''] = (['symbol', 'narrowSymbol'] as const).map((currencyDisplay) =>
    new Intl.NumberFormat('en', { style: 'currency', currency, currencyDisplay })
      .formatToParts(1)
      .find(({ type }) => type === 'currency')
      ?.value.toLowerCase(),
  );
  const symbols = new Set([currency, wide, narrow, currency.slice(0, 2) + narrow, ...(LOCAL_SYMBOLS[currency] ?? [])]);
  symbolsByCurrency.set(currency, symbols);
  return symbols;
}

/** Refuses a row whose `cell` names, by `symbol`, a currency other than the shop's. */
export function checkCurrency(cell: Cell, symbol: string, currency: string): void {
  if (!symbol) return;
  const name = symbol.trim().replace(/\.$/, '').toLowerCase();
  if (!name || symbolsOf(currency).has(name)) return;
  if (!isCurrency(name) && !/^\p{L}*\p{Sc}$/u.test(name)) throw notAPrice(cell, currency);
  const code = currency.toUpperCase();
  throw badCell(cell, `is in ${name.toUpperCase()}, but this shop sells in ${code}. Give the price in ${code}.`);
}

const notAPrice = (cell: Cell, currency: string) =>
  badCell(cell, `is not a price. Write a number such as ${toDecimal(1999, exponentOf(currency))}.`);

export function priceMinorOf(cell: Cell, currency: string): number {
  const text = required(cell).text.replace(FULL_WIDTH, (character) => character.normalize('NFKC'));
  const places = exponentOf(currency);
  const parts = text.length <= MAX_NUMBER_CHARS ? AMOUNT.exec(text)?.groups : undefined;
  if (!parts) throw notAPrice(cell, currency);
  const { before = '', digits = '', after = '' } = parts;
  if (/[-−–(]/.test(before) || after === '-') throw badCell(cell, 'is negative. A price must be zero or more.');
  checkCurrency(cell, before, currency);
  checkCurrency(cell, after, currency);

  const plain = toPlainDecimal(digits, places, cell);
  if (plain === undefined) throw notAPrice(cell, currency);
  const priceMinor = parseDecimal(plain, places);
  if (priceMinor !== undefined) return priceMinor;
  if (Number(plain) * 10 ** places > MAX_AMOUNT_MINOR) {
    throw badCell(cell, `is too large. The most is ${toDecimal(MAX_AMOUNT_MINOR, places)}.`);
  }
  throw badCell(cell, `would need rounding: ${currency.toUpperCase()} has ${places} decimal places. Round it.`);
}
