import { z } from 'zod';
import type { Update } from '../../checkout/sessions.ts';
import { countryName } from '../../core/places.ts';
import type { Problem } from '../../core/quote.ts';
import { Refusal } from '../../core/refusal.ts';
import { type Buyer, contactOf, type Session } from '../../core/session.ts';
import { lossesOf } from '../../verticals/supplied-flights/losses.ts';
import { email } from '../acp/fields.ts';
import { errorsIn, Mistakes, readForm, type Values } from './form.ts';
import { readTravellers, travellerErrors, travellerValues } from './traveller-edits.ts';
import type { Visit } from './visit.ts';
import { stateOf } from './wording.ts';

const text = (maxChars = 256) => z.string().max(maxChars, `Use ${maxChars} characters at most.`).default('');
const needed = (what: string) => text().refine(Boolean, `Enter ${what}.`);
const unlessBlank = (isGood: (typed: string) => boolean, message: string) =>
  text()
    .refine((typed) => typed === '' || isGood(typed), message)
    .transform((typed) => typed || undefined);

const contact = z.object({
  email: unlessBlank((typed) => email.safeParse(typed).success, 'Enter an email address such as name@example.com.'),
  phone: unlessBlank((typed) => /^\+?(?:[ ().-]{0,2}\d){7,15}$/.test(typed), 'Enter a phone number, in digits.'),
});

const contactAndAddress = contact.extend({
  name: needed('a name'),
  company: text(),
  line_one: needed('a street address'),
  line_two: text(),
  city: needed('a city'),
  state: text(),
  postal_code: text(32),
  country: needed('a country'),
});

export function readContact(values: Values): Buyer | undefined {
  const buyer = readForm(contact, values);
  return buyer.email || buyer.phone ? buyer : undefined;
}

function details(values: Values, { intent }: Session): Update {
  if (values.line_one === undefined) return { buyer: readContact(values) };
  const { name, company, line_one, line_two, city, state, postal_code, country } = readForm(contactAndAddress, values);
  const street = { company: company || undefined, lineOne: line_one, lineTwo: line_two || undefined };
  return {
    buyer: readContact(values),
    recipient: intent.recipient?.name ? { name } : undefined,
    address: { name, ...street, city, state, country, postalCode: postal_code },
  };
}

function travellers(values: Values, { quote: { booking } }: Session): Update {
  if (!booking) throw new Refusal('invalid', 'not_applicable', 'This order has no travellers.');
  const { people, errors } = readTravellers(booking, values);
  const mistakes = { ...errors, ...errorsIn(contact.safeParse(values).error) };
  if (Object.keys(mistakes).length > 0) throw new Mistakes(mistakes);
  return { buyer: readContact(values), wishes: { travellers: people } };
}

function business(values: Values, { intent }: Session): Update {
  const { gstin, business_name } = readForm(z.object({ gstin: text(32), business_name: text() }), values);
  if (gstin && !business_name) throw new Mistakes({ business_name: 'Enter the name that the GSTIN is registered to.' });
  if (gstin) return { buyer: { company: { name: business_name, taxId: gstin } } };
  // The name goes with its GSTIN, or the invoice would still be made out to the company.
  return intent.buyer?.company?.taxId ? { buyer: { company: null } } : {};
}

/** The buyer may take less than the agent asked for, never more. */
function quantity(values: Values, { quote }: Session): Update {
  const typed = values.remove === undefined ? (values.quantity ?? '') : '0';
  const line = quote.lines.find(({ id }) => id === values.line_id);
  const items = quote.lines
    .map((each) => ({ id: each.itemId, quantity: each === line ? Number(typed) : each.quantity }))
    .filter((item) => item.quantity > 0);
  if (line && /^\d+$/.test(typed) && Number(typed) <= line.quantity && items.length > 0) return { items };
  throw new Refusal('invalid', 'invalid_quantity', 'A quantity can only be lowered, and an order needs one item.');
}

/** The forms that change a session, by the last part of their path. */
export const EDITS: Record<string, (values: Values, session: Session) => Update> = {
  details,
  travellers,
  business,
  quantity,
  shipping: ({ option_id = '' }) => ({ choices: [{ optionId: option_id }] }),
  forgo: (_, session) => ({ wishes: lossesOf(session)?.without }),
  // An empty update quotes afresh, and ends a payment that waits for the buyer.
  reopen: () => ({}),
};

/** What the forms hold before the buyer types. */
export function savedValues({ session, shop }: Visit): Values {
  const { address, buyer } = session.intent;
  const { name, email, phone } = contactOf(session);
  return {
    ...(session.quote.booking && travellerValues(session.quote.booking)),
    email,
    phone,
    name: address?.name || name,
    company: address?.company,
    line_one: address?.lineOne,
    line_two: address?.lineTwo,
    city: address?.city,
    state: address && stateOf(address),
    postal_code: address?.postalCode,
    country: countryName(address?.country ?? shop.country),
    gstin: buyer?.company?.taxId,
    business_name: buyer?.company?.name,
  };
}

const FIELDS: Values = {
  address: 'line_one',
  'address.country': 'country',
  'address.state': 'state',
  'address.postal_code': 'postal_code',
  'buyer.email': 'email',
  'buyer.phone': 'phone',
  'contact.phone': 'phone',
  'buyer.company.tax_id': 'gstin',
};

/** Puts what the core says of the model beside the form's field, if it has one. */
export function errorsFrom(faults: readonly (Problem | Refusal)[], { quote }: Session): Values {
  const entries = faults.flatMap((fault) => {
    const { code, field = '', message } = fault;
    // An empty form is no mistake.
    if (
      code === 'missing' &&
      !(fault instanceof Refusal) &&
      ['address', 'buyer.email', 'contact.phone'].includes(field)
    )
      return [];
    const name = code === 'region_restricted' ? 'country' : FIELDS[field];
    const unknownPlace = code === 'invalid' && (name === 'country' || name === 'state');
    if (unknownPlace) return [[name, `We do not know this ${name}. Check the spelling.`]];
    return name ? [[name, message.replace("the buyer's", 'your')]] : [];
  });
  return { ...Object.fromEntries(entries), ...travellerErrors(faults, quote.booking) };
}
