import { useMutation } from '@tanstack/react-query';
import { useEffect, useState } from 'react';
import { Link } from 'wouter';
import { type Answer, write } from '../../api/client.ts';
import { useRead } from '../../api/hooks.ts';
import type { Entries } from '../../parts/entries.ts';
import { Picker } from '../../parts/filters.tsx';
import { Field, Form } from '../../parts/form.tsx';
import { Card, Page } from '../../parts/page.tsx';
import { Loaded, Notice } from '../../parts/states.tsx';
import { Badge, Json } from '../../parts/text.tsx';
import { type Moment, Timeline } from '../../parts/timeline.tsx';
import { money } from '../../parts/words.ts';
import { useSession, useShop } from '../../shell/shop.ts';
import { requestText, take } from './agent.ts';
import { bookFlight, buyGoods, type Exchange, type Step } from './errands.ts';

const THREE_WEEKS_MS = 21 * 24 * 3_600_000;

const TOKENS = [
  ['spt_ok', 'Pays'],
  ['spt_declined', 'Is declined'],
  ['spt_3ds', 'Asks for 3-D Secure'],
  ['spt_lost_reply', "Pays, but the provider's reply is lost"],
] as const;

interface Errand {
  steps: Step[];
  key: Answer<'POST {s}/keys'>;
}

function Setup({ products, begin }: { products: Answer<'GET {s}/products'>['data']; begin: (errand: Errand) => void }) {
  const shop = useShop();
  const country = String(useRead('GET {s}').data?.country);
  const day = new Date(Date.parse(useSession().now) + THREE_WEEKS_MS).toISOString().slice(0, 10);
  const [kind, setKind] = useState(products.length > 0 ? 'a_product' : 'a_flight');
  async function submit(entries: Entries) {
    const [token, field] = [entries.required('token'), (name: string) => entries.required(name)];
    const steps =
      kind === 'a_product'
        ? buyGoods(field('item'), country, token)
        : bookFlight(
            { origin: field('origin'), destination: field('destination'), departure_date: field('day') },
            token,
          );
    begin({ steps, key: await write('POST {s}/keys', shop.id, { body: { name: 'Playground' } }) });
  }
  const kinds = products.length > 0 && (
    <Picker label="What to buy" value={kind} onChange={setKind} options={['a_product', 'a_flight']} />
  );
  return (
    <Card title="What should the agent buy?" actions={kinds}>
      <Form confirm="Start" submit={submit}>
        <div className="pair">
          {kind === 'a_product' ? (
            <Field
              name="item"
              label="Product"
              options={products.map(({ id, title, price, currency }) => [id, `${title}, ${money(price, currency)}`])}
            />
          ) : (
            <>
              <Field name="origin" label="From" initial={shop.currency === 'inr' ? 'BOM' : 'SFO'} />
              <Field name="destination" label="To" initial={shop.currency === 'inr' ? 'DEL' : 'SEA'} />
              <Field name="day" label="On" type="date" initial={day} />
            </>
          )}
          <Field name="token" label="The buyer's card" options={TOKENS} />
        </div>
        <small>
          {products.length === 0 && 'The shop has no products, so the agent will look for a flight. '}Starting makes a
          key named Playground, which is revoked when you leave this screen.
        </small>
      </Form>
    </Card>
  );
}

const bringIntoView = (element: HTMLElement | null) => element?.scrollIntoView({ block: 'center' });

const Exchanged = (exchange: Exchange) => (
  <div className="pair exchange" ref={bringIntoView}>
    <div>
      <h3>Request</h3>
      <Json value={requestText(exchange)} />
    </div>
    <div>
      <h3>
        Reply <Badge status={String(exchange.status)} tone={exchange.status < 400 ? 'good' : 'bad'} />{' '}
        {exchange.replayed && <Badge status="replayed" tone="info" />}
      </h3>
      <Json value={exchange.reply} />
    </div>
  </div>
);

function momentOf({ title, why }: Step, exchange?: Exchange): Moment {
  const body = (
    <>
      <p className="soft">{why}</p>
      {exchange && <Exchanged {...exchange} />}
    </>
  );
  if (!exchange) return { title, body, tone: 'plain' };
  return { title, body, tone: exchange.status < 400 ? 'good' : 'bad', aside: `${Math.round(exchange.elapsedMs)} ms` };
}

function Walk({ steps, end, secret }: { steps: Step[]; secret: string; end: () => void }) {
  const [done, setDone] = useState<Exchange[]>([]);
  const sending = useMutation({ mutationFn: async (step: Step) => setDone([...done, await take(step, done, secret)]) });
  const next = steps[done.length];
  // A step that builds on a refusal has nothing to build on.
  const open = next?.request && (done.at(-1)?.status ?? 0) >= 400 ? undefined : next;
  const order = done.findLast(({ reply }) => reply.order)?.reply.order;
  return (
    <Card title="A purchase, call by call">
      <Timeline moments={steps.map((step, place) => momentOf(step, done[place]))} />
      {sending.error && <Notice tone="bad">{sending.error.message}</Notice>}
      <footer className="row floating">
        <button
          type="button"
          className="primary"
          aria-disabled={sending.isPending}
          onClick={() => sending.isPending || (open ? sending.mutate(open) : end())}
        >
          {open?.title ?? 'Start again'}
        </button>
        <span role="status">{order && <Link href={`/orders/${order.id ?? order.order_id}`}>See the order</Link>}</span>
      </footer>
    </Card>
  );
}

export function Playground() {
  const shop = useShop().id;
  const products = useRead('GET {s}/products', { query: { limit: 50 } });
  const [errand, setErrand] = useState<Errand>();
  useEffect(() => {
    if (!errand) return undefined;
    // If this fails, the key is left in the list of keys, and nobody has its secret.
    const revoke = () => void write('DELETE {s}/keys/{id}', shop, { at: [errand.key.id] }).catch(() => {});
    addEventListener('pagehide', revoke);
    return () => {
      removeEventListener('pagehide', revoke);
      revoke();
    };
  }, [errand, shop]);
  return (
    <Page
      title="Playground"
      about="Buy something as an agent would. The requests and replies are real, and the money is not."
    >
      {errand ? (
        <Walk steps={errand.steps} secret={errand.key.secret} end={() => setErrand(undefined)} />
      ) : (
        <Loaded from={products}>
          {({ data }) => <Setup products={data.filter(({ active }) => active)} begin={setErrand} />}
        </Loaded>
      )}
    </Page>
  );
}
