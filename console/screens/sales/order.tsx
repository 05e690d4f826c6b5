import { urlOf } from '../../api/client.ts';
import { useList, useRead } from '../../api/hooks.ts';
import { Card, Page, Split } from '../../parts/page.tsx';
import { Loaded, Notice } from '../../parts/states.tsx';
import { Table } from '../../parts/table.tsx';
import { Badge, Copyable, Facts, IdLink, Stacked, When } from '../../parts/text.tsx';
import { joined, money, sentence } from '../../parts/words.ts';
import { useMay, useShop } from '../../shell/shop.ts';
import { History } from './history.tsx';
import { Buyer, Lines, type Order } from './sale.tsx';
import { HoldNotice, Servicing } from './servicing.tsx';

/** All that happened to the goods and the money after the sale. */
function Aftermath({ order: { fulfillments, refunds, disputes, changes, currency } }: { order: Order }) {
  const rows = [
    ...fulfillments.map(({ status, carrier, tracking_number, updated_at }) => ({
      what: 'Fulfilment',
      note: joined([carrier, tracking_number], ' '),
      status,
      at: updated_at,
    })),
    ...refunds.map(({ amount, reason, status, created_at }) => ({
      what: `Refund of ${money(amount, currency)}`,
      note: reason,
      status,
      at: created_at,
    })),
    ...disputes.map(({ amount, reason, status, created_at }) => ({
      what: `Dispute of ${money(amount, currency)}`,
      note: reason,
      status,
      at: created_at,
    })),
    ...changes.map(({ kind, summary, created_at }) => ({
      what: sentence(kind),
      note: summary,
      status: 'done',
      at: created_at,
    })),
  ].sort((one, other) => one.at.localeCompare(other.at));
  if (rows.length === 0) return null;
  return (
    <Card title="After the sale">
      <Table
        label="After the sale"
        list={{ data: rows }}
        columns={[
          { name: 'What', cell: ({ what, note }) => <Stacked under={note}>{what}</Stacked> },
          { name: 'Status', cell: ({ status }) => <Badge status={status} /> },
          { name: 'When', kind: 'minor number', cell: ({ at }) => <When at={at} /> },
        ]}
      />
    </Card>
  );
}

function Details({ order }: { order: Order }) {
  const { id, booking, payment } = order;
  const shop = useShop().id;
  const invoices = useList('GET {s}/invoices', { query: { order_id: id } }).data ?? [];
  const papers = [
    ...(booking ? [['Ticket or voucher', urlOf('GET {s}/orders/{id}/booking/pdf', shop, { at: [id] })]] : []),
    ...invoices.map(({ id, kind, number }) => [
      `${sentence(kind)} ${number}`,
      urlOf('GET {s}/invoices/{id}/pdf', shop, { at: [id] }),
    ]),
  ];
  return (
    <Card title="Details">
      <Facts
        of={{
          Order: <Copyable text={id} label="the order's id" />,
          Placed: <When at={order.created_at} />,
          Session: <IdLink to="sessions" id={order.checkout_session_id} />,
          Confirmation: booking?.confirmation_code,
          [sentence(payment?.provider ?? '')]: payment && (
            <Copyable text={payment.reference} label="the payment's id" />
          ),
          'Cost centres': joined(order.cost_centres.map(({ cost_centre }) => cost_centre)),
          "Buyer's page": useMay('operator') && (
            <a href={order.permalink_url} target="_blank" rel="noreferrer">
              Open
            </a>
          ),
          Papers:
            papers.length > 0 &&
            papers.map(([name, href]) => (
              <p key={href}>
                <a href={href} download>
                  {name}
                </a>
              </p>
            )),
        }}
      />
    </Card>
  );
}

const Travellers = ({ passengers = [], tickets }: NonNullable<Order['booking']>) => (
  <Card title="Travellers">
    {passengers.map(({ passenger_id, type, first_name, last_name, canceled }) => {
      const ticket = tickets.find((one) => one.passenger_id === passenger_id);
      return (
        <p key={passenger_id}>
          <Stacked under={joined([sentence(type), ticket && `Ticket ${ticket.number}`, canceled && 'Canceled'])}>
            {joined([first_name, last_name], ' ')}
          </Stacked>
        </p>
      );
    })}
  </Card>
);

export function OrderDetail({ id }: { id: string }) {
  const reading = useRead('GET {s}/orders/{id}', { at: [id] });
  const { data } = reading;
  return (
    <Page
      title={data ? `Order of ${money(data.total, data.currency)}` : 'Order'}
      badge={data && <Badge status={data.status} />}
      about={data?.booking?.headline}
      back={['Orders', '/orders']}
      actions={data && <Servicing order={data} />}
    >
      <Loaded from={reading}>
        {(order) => (
          <Split
            aside={
              <>
                <Details order={order} />
                {order.booking && <Travellers {...order.booking} />}
                <Buyer sale={order} />
              </>
            }
          >
            {order.disruptions
              .filter(({ options }) => options.length > 0)
              .map(({ notice, created_at }) => (
                <Notice key={created_at} tone="warn">
                  {notice}
                </Notice>
              ))}
            <HoldNotice order={order} />
            <Lines sale={order} />
            <Aftermath order={order} />
            <History route="GET {s}/orders/{id}/timeline" id={id} />
          </Split>
        )}
      </Loaded>
    </Page>
  );
}
