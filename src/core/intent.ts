import { type Address, normaliseAddress } from './address.ts';
import { reviseWishes, type Wishes } from './booking.ts';
import type { Quote } from './quote.ts';
import { Refusal } from './refusal.ts';
import type { Buyer, Intent, Item, Recipient } from './session.ts';
import { DIGITAL_OPTION_ID } from './shipping.ts';

/** A way of delivery that the buyer picked. `itemIds` are line ids or item ids. */
export interface Choice {
  optionId: string;
  itemIds?: string[];
}

type Patch<T> = { [Field in keyof T]: T[Field] | null };

/** A change to an intent. What is absent stays as it is, and null clears. */
export interface Revision {
  items?: Item[];
  codes?: string[] | null;
  buyer?: Patch<Buyer> | null;
  recipient?: Recipient | null;
  address?: Address | null;
  choices?: Choice[] | null;
  notes?: string | null;
  wishes?: Wishes;
}

export const EMPTY_INTENT: Intent = { items: [], codes: [] };

const replace = <T>(current: T | undefined, change: T | null | undefined): T | undefined =>
  change === undefined ? current : (change ?? undefined);

function overlay<T extends object>(current: T | undefined, change: Patch<T> | null | undefined): T | undefined {
  if (!change) return change === null ? undefined : current;
  const merged: Record<string, unknown> = { ...current };
  for (const [field, value] of Object.entries(change)) merged[field] = replace(merged[field], value);
  return merged as T;
}

function shippingChoice(choices: readonly Choice[]): string | null {
  const [first, second] = new Set(choices.map((choice) => choice.optionId).filter((id) => id !== DIGITAL_OPTION_ID));
  if (second === undefined) return first ?? null;
  const message = `One shipping option serves the whole order. Choose "${first}" or "${second}".`;
  throw new Refusal('invalid', 'invalid_fulfillment_option', message, 'choices');
}

/** Seats and add-ons belong to the offer that they were chosen for. */
function wishesAfter({ wishes }: Intent, change: Revision, otherOffer?: boolean): Wishes | undefined {
  const kept = wishes && otherOffer ? { travellers: wishes.travellers } : wishes;
  return change.wishes ? reviseWishes(kept ?? {}, change.wishes) : kept;
}

export function revise(intent: Intent, change: Revision): Intent {
  if (intent.amends && (change.items || change.wishes || change.codes || change.buyer?.company !== undefined)) {
    throw new Refusal('invalid', 'not_a_purchase', 'This session changes an order. Ask for a new quote instead.');
  }
  const otherOffer = change.items && change.items[0]?.id !== intent.items[0]?.id;
  return {
    items: change.items ?? intent.items,
    codes: replace(intent.codes, change.codes) ?? [],
    buyer: overlay<Buyer>(intent.buyer, change.buyer),
    recipient: overlay(intent.recipient, change.recipient),
    address: replace(intent.address, change.address && normaliseAddress(change.address)),
    shippingId: replace(intent.shippingId, change.choices && shippingChoice(change.choices)),
    notes: replace(intent.notes, change.notes),
    wishes: wishesAfter(intent, change, otherOffer),
    amends: intent.amends,
    held: otherOffer ? undefined : intent.held,
  };
}

/** Refuses, by name, a choice that the quote does not offer. */
export function checkChoices(quote: Quote, choices: readonly Choice[]): void {
  if (choices.length === 0) return;
  const offered = quote.shippingOptions.map((option) => option.id);
  if (quote.lines.some((line) => line.digital)) offered.push(DIGITAL_OPTION_ID);
  const lineIds = new Set(quote.lines.flatMap((line) => [line.id, line.itemId]));
  for (const { optionId, itemIds = [] } of choices) {
    if (!offered.includes(optionId)) {
      const advice =
        offered.length > 0 ? `Choose from: ${offered.join(', ')}.` : 'Give an address that we ship to first.';
      throw new Refusal(
        'invalid',
        'invalid_fulfillment_option',
        `The option "${optionId}" is not on offer. ${advice}`,
        'choices',
      );
    }
    const stranger = itemIds.find((id) => !lineIds.has(id));
    if (stranger !== undefined) {
      throw new Refusal('invalid', 'invalid_item_id', `The item "${stranger}" is not in this session.`, 'choices');
    }
  }
}
