import { type Booking, fullName, GENDERS, TITLES, type Traveller } from '../../core/booking.ts';
import { countryName } from '../../core/places.ts';
import { type Html, html } from '../../platform/html.ts';
import { atFault, contactFields, editor, personalLines } from './buyer-details.ts';
import { type Field, type Filled, form, hidden, inputs } from './form.ts';
import { nameAt } from './traveller-edits.ts';
import type { Visit } from './visit.ts';
import { joined } from './wording.ts';

type Ask = Booking['asks'][number];

const NAME_FIELDS: Field[] = [
  { name: 'first_name', label: 'First names', half: true, maybe: true },
  { name: 'last_name', label: 'Last name', half: true },
];

function askedOf({ passport }: Traveller): Record<Ask, Field[]> {
  const maybe = passport !== undefined;
  const saved = passport && `${passport.masked}, ${countryName(passport.country)}, expires ${passport.expiresOn}`;
  const hint =
    saved && `Saved: ${saved}. Leave these three empty to keep it, unless you change the name or the date of birth.`;
  return {
    dateOfBirth: [{ name: 'date_of_birth', label: 'Date of birth', type: 'date', half: true }],
    gender: [
      { name: 'gender', label: 'Gender, as on their ID', choices: GENDERS, half: true },
      { name: 'title', label: 'Title', choices: TITLES, half: true, maybe: true },
    ],
    passport: [
      { name: 'passport_number', label: maybe ? 'New passport number' : 'Passport number', maybe, hint },
      { name: 'passport_country', label: 'Issuing country', half: true, maybe },
      { name: 'passport_expires_on', label: 'Expiry date', type: 'date', half: true, maybe },
    ],
    frequentFlyer: [
      { name: 'flyer_carrier', label: 'Airline code', half: true, maybe: true },
      { name: 'flyer_number', label: 'Frequent flyer no.', half: true, maybe: true },
    ],
    requests: [{ name: 'requests', label: 'Requests', maybe: true, hint: 'Such as a wheelchair. Put ; between them.' }],
  };
}

const EXTRAS: Partial<Record<Ask, string>> = { frequentFlyer: 'frequent flyer number', requests: 'requests' };

function fieldsOf({ asks }: Booking, traveller: Traveller, index: number): { main: Field[]; extra: Field[] } {
  const asked = askedOf(traveller);
  const own = (fields: Field[]) => fields.map((field) => ({ ...field, name: nameAt(index, field.name) }));
  return {
    main: own([...NAME_FIELDS, ...asks.flatMap((ask) => (EXTRAS[ask] ? [] : asked[ask]))]),
    extra: own(asks.flatMap((ask) => (EXTRAS[ask] ? asked[ask] : []))),
  };
}

function fieldset(booking: Booking, traveller: Traveller, index: number, filled: Filled): Html {
  const { main, extra } = fieldsOf(booking, traveller, index);
  const used = atFault(extra, filled) || extra.some(({ name }) => filled.values[name]);
  const offer = booking.asks.flatMap((ask) => EXTRAS[ask] ?? []).join(' or ');
  const more = html`<details class="more" ${used && 'open'}><summary>Add ${offer}</summary>${inputs(extra, filled)}</details>`;
  return html`<fieldset class="traveller"><legend>Traveller ${index + 1} <span class="optional">${traveller.type}</span></legend>
    ${inputs(main, filled)}${extra.length > 0 && more}</fieldset>`;
}

const savedLine = (traveller: Traveller): Html =>
  html`<span>${joined(' · ', fullName(traveller), traveller.dateOfBirth, traveller.passport && `passport ${traveller.passport.masked}`)}</span>`;

/** The whole party and the contact are one form, so that nothing typed is lost by saving a part of it. */
export function travellersSection(visit: Visit, booking: Booking, filled: Filled): Html {
  const { session, url } = visit;
  const { problems } = session.quote;
  const lacking = problems.some(({ field }) => /^(passengers|buyer\.email|contact\.)/.test(field));
  const contact = contactFields(visit).filter(({ known }) => known || problems.length > 0);
  const fault = filled.errors.travellers;
  const content = form(
    `${url}/travellers`,
    html`<p class="quiet">Give names as on the ID that they will carry. Someone with one name has only a last name.</p>
      ${fault && html`<p class="error" role="alert">${fault}</p>`}${hidden('travellers', 'typed')}
      ${booking.travellers.map((traveller, index) => fieldset(booking, traveller, index, filled))}
      <fieldset class="traveller"><legend>Contact</legend>${inputs(contact, filled)}</fieldset>
      <button class="button">${lacking ? 'Continue' : 'Save'}</button>`,
  );
  if (lacking) return html`<section class="stack"><h2>Who is travelling</h2>${content}</section>`;
  const saved = [...booking.travellers.map(savedLine), ...personalLines(session)];
  return editor('Who is travelling', saved, content, filled.values.travellers !== undefined);
}
