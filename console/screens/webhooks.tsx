import { Webhook } from 'lucide-react';
import type { Item } from '../api/client.ts';
import { useList, useWrite } from '../api/hooks.ts';
import { Action } from '../parts/action.tsx';
import { Peek } from '../parts/dialog.tsx';
import { Picker, useFilter } from '../parts/filters.tsx';
import { Card, Page } from '../parts/page.tsx';
import { Empty, NoMatch } from '../parts/states.tsx';
import { type Column, Table } from '../parts/table.tsx';
import { Badge, Facts, IdLink, Json, Stacked, When } from '../parts/text.tsx';

type Delivery = Item<'GET {s}/webhook_deliveries'>;

const STATUSES: Delivery['status'][] = ['delivered', 'waiting', 'failed', 'dropped'];

function Actions({ id, url, status, body, ...delivery }: Delivery) {
  const send = useWrite();
  const replay = () => send('POST {s}/webhook_deliveries/{id}/replay', { at: [id] });
  return (
    <>
      <Action
        label="Replay"
        title="Send this event again?"
        offered={url !== null && status !== 'waiting'}
        submit={replay}
        done="The event is queued."
      >
        <p>It goes to {url}.</p>
      </Action>
      <Peek label="View" title={body.type}>
        <Facts
          of={{
            'Request-Id': <code>{id}</code>,
            Order: <IdLink to="orders" id={delivery.order_id} />,
            Version: delivery.api_version,
            Tries: delivery.tries,
            'Last tried': <When at={delivery.tried_at} seconds />,
            Answer: delivery.last_error ?? delivery.last_status,
          }}
        />
        <Json value={body} />
      </Peek>
    </>
  );
}

const COLUMNS: Column<Delivery>[] = [
  {
    name: 'Event',
    cell: ({ body, url }) => (
      <Stacked under={url ?? 'Its receiver is gone'}>
        <strong>{body.type}</strong>
      </Stacked>
    ),
  },
  {
    name: 'Status',
    cell: ({ status, last_error }) => (
      <Stacked under={last_error}>
        <Badge status={status} />
      </Stacked>
    ),
  },
  { name: 'Order', kind: 'minor', cell: ({ order_id }) => <IdLink to="orders" id={order_id} /> },
  { name: 'Last tried', kind: 'minor', cell: ({ tried_at }) => <When at={tried_at} /> },
  { name: 'Actions', kind: 'actions', cell: (delivery) => <Actions {...delivery} /> },
];

export function Webhooks() {
  const [status, setStatus] = useFilter<Delivery['status']>('status');
  const empty = (
    <Empty title="No deliveries yet" icon={<Webhook />}>
      Order events go to the webhook on an agent's key, and to the shop's own webhooks.
    </Empty>
  );
  return (
    <Page
      title="Webhooks"
      about="Each order event is retried for three days."
      actions={
        <Picker label="Status" value={status} onChange={setStatus} options={[['', 'Any status'], ...STATUSES]} />
      }
    >
      <Card>
        <Table
          label="Deliveries"
          list={useList('GET {s}/webhook_deliveries', { query: { status } })}
          columns={COLUMNS}
          empty={status ? <NoMatch /> : empty}
        />
      </Card>
    </Page>
  );
}
