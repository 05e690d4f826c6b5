import type { StatedCharge, StatedLine, StatedPrices } from '../../core/stated-prices.ts';
import { answered, type Reading, unknown } from '../../platform/calling.ts';
import type { GoodsPrices } from '../goods.ts';
import { faultInQuote } from './audit.ts';
import { type Question, type Quoted, ratePpmOf } from './contract.ts';
import type { Endpoint } from './endpoint.ts';

type QuotedLine = Quoted['lines'][number];

const chargeOf = ({ discounts, taxes }: Pick<QuotedLine, 'discounts' | 'taxes'>): StatedCharge => ({
  discounts: (discounts ?? [])
    .filter(({ amount }) => amount > 0)
    .map(({ name, code, amount }) => ({ name, code: code ?? undefined, amountMinor: amount })),
  taxes: (taxes ?? []).map(({ name, percent, amount }) => ({ name, ratePpm: ratePpmOf(percent), amountMinor: amount })),
});

const lineOf = (line: QuotedLine): StatedLine => ({
  itemId: line.id,
  title: line.title,
  imageUrl: line.image_url ?? undefined,
  options: line.options?.length ? line.options : undefined,
  quantity: line.quantity,
  unitMinor: line.unit_price,
  digital: line.digital ?? false,
  unitsLeft: line.available ?? undefined,
  ...chargeOf(line),
});

/** The lines go back into the order of the question, by which two quotes are compared. */
function pricesOf({ items }: Question<'quote'>, quoted: Quoted): StatedPrices {
  const lines = new Map(quoted.lines.map((line) => [line.id, line]));
  return {
    taxIncluded: quoted.tax_included ?? false,
    lines: items.map(({ id }) => lineOf(lines.get(id) as QuotedLine)),
    shippingOptions: (quoted.shipping_options ?? []).map((option) => ({
      id: option.id,
      title: option.title,
      carrier: option.carrier ?? undefined,
      days: option.days ?? undefined,
      priceMinor: option.price,
      ...chargeOf(option),
    })),
    shippingId: quoted.shipping_id ?? undefined,
    refusedCodes: quoted.rejected_codes ?? [],
    problems: quoted.problems ?? [],
  };
}

/** A quote that is wrong counts as no answer: it is the merchant's to mend, and not the buyer's. */
export async function price(endpoint: Endpoint, question: Question<'quote'>): Promise<Reading<GoodsPrices>> {
  const answer = await endpoint.call('quote', question);
  if (answer.status !== 'answered') return answer;
  const { reply } = answer;
  const fault = faultInQuote(question, reply);
  if (fault) return unknown(`The backend's quote was refused: ${fault}`);
  return answered(reply.status === 'quoted' ? pricesOf(question, reply) : { unknownItemId: reply.id });
}
