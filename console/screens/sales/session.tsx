import type { Answer } from '../../api/client.ts';
import { useRead } from '../../api/hooks.ts';
import { Card, Page, Split } from '../../parts/page.tsx';
import { Loaded } from '../../parts/states.tsx';
import { Badge, Copyable, Facts, IdLink, When } from '../../parts/text.tsx';
import { joined, money } from '../../parts/words.ts';
import { History } from './history.tsx';
import { Buyer, Lines } from './sale.tsx';

const Aside = ({ session }: { session: Answer<'GET {s}/sessions/{id}'> }) => (
  <>
    <Card title="Details">
      <Facts
        of={{
          Session: <Copyable text={session.id} label="the session's id" />,
          Order: session.order_id && <IdLink to="orders" id={session.order_id} />,
          Expiry: !session.order_id && <When at={session.expires_at} />,
          'Why it ended': joined([session.intent_trace?.reason_code, session.intent_trace?.trace_summary], ': '),
        }}
      />
    </Card>
    <Buyer sale={session} />
  </>
);

export function SessionDetail({ id }: { id: string }) {
  const reading = useRead('GET {s}/sessions/{id}', { at: [id] });
  const { data } = reading;
  return (
    <Page
      title={data ? `Session for ${money(data.total, data.currency)}` : 'Session'}
      badge={data && <Badge status={data.status} />}
      back={['Sessions', '/sessions']}
    >
      <Loaded from={reading}>
        {(session) => (
          <Split aside={<Aside session={session} />}>
            <Lines sale={session} />
            <History route="GET {s}/sessions/{id}/timeline" id={id} />
          </Split>
        )}
      </Loaded>
    </Page>
  );
}
