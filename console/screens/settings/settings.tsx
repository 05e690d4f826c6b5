import type { ReactNode } from 'react';
import { useRead } from '../../api/hooks.ts';
import { Field } from '../../parts/form.tsx';
import { Page } from '../../parts/page.tsx';
import { Loaded } from '../../parts/states.tsx';
import { Facts } from '../../parts/text.tsx';
import { joined, money, sentence } from '../../parts/words.ts';
import { useSession } from '../../shell/shop.ts';
import { type Document, Section, toDocument, YamlSection } from './editing.tsx';

const LINKS = ['terms_of_use', 'privacy_policy', 'return_policy', 'shipping_policy', 'contact_us', 'support'] as const;

const Listed = ({ lines, none }: { lines: string[]; none: string }) =>
  lines.length > 0 ? <p className="lines">{lines.join('\n')}</p> : <p className="soft">{none}</p>;

const selectGeneralFields = ({
  name,
  host,
  time_zone,
  session_minutes,
  trace_days,
  brand,
}: Document): Partial<Document> => ({
  name,
  host,
  time_zone,
  session_minutes,
  trace_days,
  brand,
});

/** Returns the fields that have no section of their own. */
function selectOtherFields(shop: Document): Partial<Document> {
  const { id, name, currency, country, host, time_zone, session_minutes, trace_days, brand, links, ...notGeneral } =
    shop;
  const { payments, shipping, tax, discounts, webhooks, ...rest } = notGeneral;
  return rest;
}

const GeneralInputs = ({ name, host, time_zone, session_minutes, trace_days, brand }: Document): ReactNode => (
  <div className="pair">
    <Field name="name" label="Name" initial={name} required />
    <Field name="host" label="Host (optional)" initial={host} hint="Calls to it without a key get this shop." />
    <Field
      name="time_zone"
      label="Time zone (optional)"
      initial={time_zone}
      hint="Such as Europe/Berlin. The default is UTC."
    />
    <Field name="session_minutes" label="Minutes that a session lasts" inputMode="numeric" initial={session_minutes} />
    <Field name="trace_days" label="Days that traces are kept" inputMode="numeric" initial={trace_days} />
    <Field name="brand.color" label="Colour of buyers' pages" type="color" initial={brand?.color} />
    <Field name="brand.logo_url" label="Logo URL (optional)" initial={brand?.logo_url} />
  </div>
);

const General = ({ id, name, currency, country, host, time_zone, session_minutes, trace_days }: Document) => (
  <Section
    title="Shop"
    selectFields={selectGeneralFields}
    renderInputs={(shop) => <GeneralInputs {...shop} />}
    readInputs={(entries, shop) => ({
      name: entries.required('name'),
      host: entries.text('host'),
      time_zone: entries.text('time_zone'),
      session_minutes: entries.whole('session_minutes') ?? shop.session_minutes,
      trace_days: entries.whole('trace_days') ?? shop.trace_days,
      brand: { color: entries.text('brand.color'), logo_url: entries.text('brand.logo_url') },
    })}
  >
    <Facts
      of={{
        Name: name,
        Id: <code>{id}</code>,
        Sells: `From ${country}, in ${currency.toUpperCase()}`,
        Host: host,
        'Time zone': time_zone ?? 'UTC',
        'Sessions last': `${session_minutes} minutes`,
        'Traces are kept': `${trace_days} days`,
      }}
    />
  </Section>
);

const Links = ({ links = {} }: Document) => (
  <Section
    title="Links"
    selectFields={(shop) => ({ links: shop.links })}
    renderInputs={(shop) =>
      LINKS.map((type) => (
        <Field key={type} name={`links.${type}`} label={sentence(type)} type="url" initial={shop.links?.[type]} />
      ))
    }
    readInputs={(entries) => ({
      links: Object.fromEntries(LINKS.map((type) => [type, entries.text(`links.${type}`)])),
    })}
  >
    <Facts
      of={Object.fromEntries(
        LINKS.map((type) => [sentence(type), links[type] ?? <span className="soft">Not set</span>]),
      )}
    />
  </Section>
);

function Selling({ payments = {}, shipping = [], tax = {}, discounts = [], currency }: Document) {
  const { rates = [], gstin, source } = tax;
  const benefitOf = ({ percent, amount }: (typeof discounts)[number]) => {
    if (percent !== undefined) return `${percent}% off`;
    return amount === undefined ? 'Free shipping' : `${money(amount, currency)} off`;
  };
  const taxes = [
    ...(gstin ? [`GST, under ${gstin}`] : []),
    ...(source === 'rates' ? [] : [`Worked out by ${sentence(source ?? '')}`]),
    ...rates.map(({ country, state, percent, name }) => joined([joined([state, country], ', '), `${percent}%`, name])),
  ];
  return (
    <>
      <YamlSection
        title="Payments"
        selectFields={(current) => ({ payments: current.payments })}
        example="payments: { stripe: { secret_key: sk_…, webhook_secret: whsec_… } }"
      >
        <Listed
          lines={Object.keys(payments).map(sentence)}
          none={
            useSession().sandbox
              ? "None is connected, so the sandbox's simulators take the payments."
              : 'No provider is connected.'
          }
        />
      </YamlSection>
      <YamlSection
        title="Shipping"
        selectFields={(current) => ({ shipping: current.shipping })}
        example="shipping: [{ id: standard, title: Standard, amount: 500 }]"
      >
        <Listed
          lines={shipping.map(({ title, amount, countries }) =>
            joined([title, money(amount, currency), countries?.join(', ')]),
          )}
          none="Nothing can be shipped."
        />
      </YamlSection>
      <YamlSection
        title="Tax"
        selectFields={(current) => ({ tax: current.tax })}
        example='rates: [{ country: US, state: CA, percent: "8.25" }]'
      >
        <Listed lines={taxes} none="No tax is charged." />
      </YamlSection>
      <YamlSection
        title="Discounts"
        selectFields={(current) => ({ discounts: current.discounts })}
        example='discounts: [{ code: SAVE10, percent: "10" }]'
      >
        <Listed
          lines={discounts.map((discount) => joined([discount.code ?? discount.name, benefitOf(discount)]))}
          none="There are none."
        />
      </YamlSection>
    </>
  );
}

function Sections({ shop }: { shop: Document }) {
  const { webhooks = [] } = shop;
  return (
    <div className="halves">
      <General {...shop} />
      <Links {...shop} />
      <Selling {...shop} />
      <YamlSection
        title="Your own webhooks"
        selectFields={(current) => ({ webhooks: current.webhooks })}
        example="webhooks: [{ url: https://erp.example/orders, secret: … }]"
      >
        <Listed lines={webhooks.map(({ url }) => url)} none="None of your systems gets order events." />
      </YamlSection>
      <YamlSection
        title="Everything else"
        selectFields={selectOtherFields}
        example="feeds: { product_url: https://shop.example/{id} }"
      >
        <p className="soft">The seller of record, feeds, suppliers, sign-in and marketing consent.</p>
      </YamlSection>
    </div>
  );
}

export const Settings = () => (
  <Page
    title="Settings"
    about="A change takes effect from the next call. Applying the shop's file replaces what is set here."
  >
    <Loaded from={useRead('GET {s}')}>{(shop) => <Sections shop={toDocument(shop)} />}</Loaded>
  </Page>
);
