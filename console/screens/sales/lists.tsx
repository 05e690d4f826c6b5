import { Download, ReceiptText, ShoppingCart } from 'lucide-react';
import type { ReactNode } from 'react';
import { type Item, urlOf } from '../../api/client.ts';
import { useList } from '../../api/hooks.ts';
import { Picker, SearchBox, useFilter, useSettled } from '../../parts/filters.tsx';
import { Card, Page } from '../../parts/page.tsx';
import { CatchingUp, Empty, NoMatch } from '../../parts/states.tsx';
import { type Column, Table } from '../../parts/table.tsx';
import { Badge, Stacked, shortId, When } from '../../parts/text.tsx';
import { joined, money, sentence } from '../../parts/words.ts';
import { useShop } from '../../shell/shop.ts';
import { contactOf } from './sale.tsx';

type Order = Item<'GET {s}/orders'>;
type Session = Item<'GET {s}/sessions'>;
type List = 'orders' | 'sessions';

interface ListProps<L extends List> {
  of: L;
  statuses: (Order | Session)['status'][];
  columns: Column<Item<`GET {s}/${L}`>>[];
  empty: ReactNode;
}

function DayBox({ label, name }: { label: string; name: string }) {
  const [day, setDay] = useFilter(name);
  return (
    <label className="day">
      {label}{' '}
      <input
        type="date"
        max="9999-12-31"
        title="A day in the shop's time zone"
        defaultValue={day}
        onChange={({ target }) => setDay(target.value)}
      />
    </label>
  );
}

function Searchable<L extends List>({ of, statuses, columns, empty }: ListProps<L>) {
  const [search, setSearch] = useFilter('q');
  const [status, setStatus] = useFilter('status');
  const query = { query: useSettled(search), status, from: useFilter('from')[0], to: useFilter('to')[0] };
  const list = useList<`GET {s}/${L}`>(`GET {s}/${of}`, { query });
  const exporting = (
    <a className="button" href={urlOf(`GET {s}/${of as List}.csv`, useShop().id, { query })} download>
      <Download /> Export CSV
    </a>
  );
  return (
    <Page title={sentence(of)} actions={exporting}>
      <div className="row">
        <SearchBox label="An id, an email, a name or a code" value={search} onChange={setSearch} />
        <Picker label="Status" value={status} onChange={setStatus} options={[['', 'Any status'], ...statuses]} />
        <div className="row">
          <DayBox label="From" name="from" />
          <DayBox label="to" name="to" />
        </div>
      </div>
      {list.catchingUp && <CatchingUp />}
      <Card>
        <Table
          label={sentence(of)}
          list={list}
          columns={columns}
          href={(row) => `/${of}/${(row as Order | Session).id}`}
          empty={Object.values(query).some(Boolean) ? <NoMatch /> : empty}
        />
      </Card>
    </Page>
  );
}

export const itemsOf = ({ booking, line_items }: Order): string =>
  booking?.headline ??
  line_items.map(({ title, quantity }) => (quantity > 1 ? `${quantity} × ${title}` : title)).join(', ');

const Who = ({ name, email }: { name?: string; email?: string }) => (
  <Stacked under={name && email}>{name || email || '–'}</Stacked>
);

const What = ({ items, id }: { items: string; id: string }) => (
  <Stacked under={<span className="id">{shortId(id)}</span>}>
    <span className="clipped">{items}</span>
  </Stacked>
);

const ORDERS: Column<Order>[] = [
  { name: 'Order', cell: (order) => <What items={itemsOf(order)} id={order.id} /> },
  { name: 'Buyer', kind: 'minor', cell: (order) => <Who {...contactOf(order)} /> },
  { name: 'Status', cell: ({ status }) => <Badge status={status} /> },
  { name: 'Placed', kind: 'minor', cell: ({ created_at }) => <When at={created_at} /> },
  {
    name: 'Total',
    kind: 'number',
    cell: ({ total, refunded, currency }) => (
      <Stacked under={refunded > 0 && money(-refunded, currency)}>{money(total, currency)}</Stacked>
    ),
  },
];

const SESSIONS: Column<Session>[] = [
  {
    name: 'Session',
    cell: ({ items, id, purpose }) => (
      <What items={joined([purpose !== 'purchase' && sentence(purpose), items], ': ')} id={id} />
    ),
  },
  { name: 'Buyer', kind: 'minor', cell: ({ buyer }) => <Who {...buyer} /> },
  {
    name: 'Status',
    cell: ({ status, abandoned_for }) => (
      <Stacked under={abandoned_for && sentence(abandoned_for)}>
        <Badge status={status} />
      </Stacked>
    ),
  },
  {
    name: 'Opened',
    kind: 'minor',
    cell: ({ created_at, platform }) => (
      <Stacked under={platform}>
        <When at={created_at} />
      </Stacked>
    ),
  },
  { name: 'Total', kind: 'number', cell: ({ total, currency }) => money(total, currency) },
];

export const Orders = () => (
  <Searchable
    of="orders"
    statuses={['confirmed', 'processing', 'shipped', 'delivered', 'canceled']}
    columns={ORDERS}
    empty={
      <Empty title="No orders yet" icon={<ReceiptText />}>
        An order appears here the moment that an agent pays.
      </Empty>
    }
  />
);

export const Sessions = () => (
  <Searchable
    of="sessions"
    statuses={[
      'not_ready_for_payment',
      'ready_for_payment',
      'pending_approval',
      'in_progress',
      'authentication_required',
      'awaiting_payment',
      'completed',
      'canceled',
      'expired',
    ]}
    columns={SESSIONS}
    empty={
      <Empty title="No sessions yet" icon={<ShoppingCart />}>
        Each checkout that an agent opens is a session, whether or not it ends in an order.
      </Empty>
    }
  />
);
