import { canonicalCode } from '../../../core/discounts.ts';
import { newId } from '../../../platform/ids.ts';
import { type Check, insist, type Trial } from './trial.ts';

const MAX_OPTIONS_TRIED = 5;

/** One more than the sample has in stock, if its stock is tracked and that is a quantity that an agent can ask for. */
export async function tooMany(trial: Trial): Promise<number | undefined> {
  const available = (await trial.quote()).lines[0]?.available ?? Infinity;
  return available < 1_000_000 ? available + 1 : undefined;
}

export const UNTRACKED = "the item's stock is not tracked";

export const QUOTE_CHECKS: Check[] = [
  {
    claim: 'A quote adds up, for one unit and for three, and could be paid',
    needs: ['quote'],
    vital: true,
    async run(trial) {
      const { lines, problems, shipping_id } = await trial.quote();
      const [line] = lines;
      insist(!problems?.length, `It objects: "${problems?.[0]?.message}" Give another address with --address.`);
      insist(shipping_id || line?.digital, 'It offers no shipping. Give an address that you ship to with --address.');
      insist((line?.available ?? 1) > 0, 'The item is sold out. Name another with --item.');
      await trial.quote(trial.basket(3));
    },
  },
  {
    claim: 'A basket is priced before there is an address or a buyer',
    needs: ['quote'],
    async run(trial) {
      await trial.quote({ ...trial.basket(), buyer: {}, address: undefined });
    },
  },
  {
    claim: "The buyer's choice of shipping is kept, and one that is not on offer is replaced",
    needs: ['quote'],
    async run(trial) {
      const offered = ((await trial.quote()).shipping_options ?? []).slice(0, MAX_OPTIONS_TRIED);
      for (const { id, total } of offered) {
        const { shipping_options } = await trial.quote({ ...trial.basket(), shipping_id: id });
        const chosen = shipping_options?.find((option) => option.id === id)?.total;
        insist(
          chosen === total,
          `The shipping "${id}" is offered at ${total}, and is ${chosen ?? 'gone'} once chosen.`,
        );
      }
      await trial.quote({ ...trial.basket(), shipping_id: newId('check') });
    },
  },
  {
    claim: 'An unknown item is named, and an unknown code changes nothing',
    needs: ['quote'],
    async run(trial) {
      const id = newId('check');
      const reply = await trial.ask('quote', { ...trial.basket(), items: [{ id, quantity: 1 }] });
      insist(
        reply.status === 'unknown_item' && reply.id === id,
        'Answer `unknown_item` with the id that you do not have.',
      );
      const basket = trial.basket();
      const plain = await trial.quote(basket);
      const coded = await trial.quote({ ...basket, codes: [...basket.codes, canonicalCode(id)] });
      insist(coded.total === plain.total, `A made-up code moved the total from ${plain.total} to ${coded.total}.`);
    },
  },
  {
    claim: 'More than is in stock is still quoted, with what is available',
    needs: ['quote'],
    async run(trial) {
      const quantity = await tooMany(trial);
      if (quantity === undefined) return UNTRACKED;
      await trial.quote(trial.basket(quantity));
      return undefined;
    },
  },
  {
    claim: 'A hold can be repeated and let go, and is not for more than there is',
    needs: ['hold'],
    async run(trial) {
      const { checkout_id, items } = trial.basket();
      const hold = async (wanted: typeof items) =>
        (await trial.ask('hold', { checkout_id, items: wanted, seconds: 60 })).status;
      const quantity = trial.calls.has('quote') ? await tooMany(trial) : undefined;
      try {
        insist((await hold(items)) === 'held', 'A hold of one unit was declined.');
        insist((await hold(items)) === 'held', "A repeated hold was declined. It replaces the checkout's last one.");
        const excess = quantity && (await hold(trial.basket(quantity).items));
        insist(excess !== 'held', `It held ${quantity} units, which is more than it has. Decline that.`);
      } finally {
        await hold([]);
      }
    },
  },
];
