import type { Caps } from '../../authority/oauth/grants.ts';
import { displayMoney } from '../../core/display-money.ts';
import { exponentOf } from '../../core/money.ts';
import { type Html, html } from '../../platform/html.ts';
import { priceMinorOf } from '../../spreadsheets/numbers.ts';
import { SkippedRow } from '../../spreadsheets/source-row.ts';
import { type Field, type Filled, inputs, Mistakes, type Values } from '../pages/form.ts';
import type { Step } from './sign-in-pages.ts';

const LABELS: Record<keyof Caps, string> = {
  per_order_max: 'Most per order',
  approval_above: 'Ask me above',
  per_day_max: 'Most per day',
  per_month_max: 'Most per month',
};

const NAMES = Object.keys(LABELS) as (keyof Caps)[];

export function capsSection({ signIn: { shop, asked }, sendsMail }: Step, filled: Filled): Html | undefined {
  if (!asked.includes('book')) return undefined;
  const fields = NAMES.filter((name) => sendsMail || name !== 'approval_above').map(
    (name): Field => ({ name, label: LABELS[name], maybe: true, half: true }),
  );
  const asking = sendsMail && ' When it has to ask you, we send you a mail and it waits.';
  return html`<fieldset class="stack"><legend>What it may spend, in ${shop.priceList.currency.toUpperCase()}</legend>
    <small>Leave a field empty for no limit.${asking}</small>${inputs(fields, filled)}</fieldset>`;
}

/** A file may come from any country, but on a page in English, 1,000 is a thousand. */
const withoutThousandsComma = (typed: string, currency: string): string =>
  exponentOf(currency) < 3 ? typed.replace(/^(\D*[1-9]\d{0,2}),(\d{3}\D*)$/, '$1$2') : typed;

export function readCaps(values: Values, currency: string): Caps {
  const caps: Caps = {};
  const errors: Values = {};
  for (const name of NAMES.filter((each) => values[each])) {
    try {
      caps[name] = priceMinorOf({ column: name, text: withoutThousandsComma(values[name] ?? '', currency) }, currency);
    } catch (error) {
      if (!(error instanceof SkippedRow)) throw error;
      errors[name] = `Enter an amount such as ${displayMoney(250 * 10 ** exponentOf(currency), currency)}.`;
    }
  }
  if (Object.keys(errors).length > 0) throw new Mistakes(errors);
  return caps;
}
