import { Link } from 'wouter';
import type { Item } from '../../api/client.ts';
import { useRead } from '../../api/hooks.ts';
import { Card } from '../../parts/page.tsx';
import { Loaded, Notice } from '../../parts/states.tsx';
import { Badge, Reveal, toneOf, When } from '../../parts/text.tsx';
import { type Moment, Timeline } from '../../parts/timeline.tsx';
import { joined, sentence } from '../../parts/words.ts';

type TimelineRoute = 'GET {s}/orders/{id}/timeline' | 'GET {s}/sessions/{id}/timeline';
type Entry = Item<TimelineRoute>;

function Call({ user_request, verdict, policies, input, returned, idempotency_key }: NonNullable<Entry['call']>) {
  return (
    <>
      {user_request && <blockquote>{user_request}</blockquote>}
      {verdict && policies.length > 0 && (
        <small>
          <Badge status={verdict.allowed ? 'allowed' : 'not_allowed'} tone={verdict.allowed ? 'good' : 'warn'} /> by{' '}
          {policies.join(', ')}.{' '}
          {joined(
            verdict.reasons.map(({ message }) => message),
            ' ',
          )}
        </small>
      )}
      <Reveal label="Request and answer" value={{ idempotency_key, input, returned }} />
    </>
  );
}

const momentOf = ({ at, kind, id, summary, status, actor, call }: Entry): Moment => ({
  title: kind === 'case' ? <Link href={`/desk/${id}`}>{summary}</Link> : summary,
  tone: toneOf(status),
  aside: (
    <>
      {actor && `${actor} · `}
      <When at={at} seconds />
    </>
  ),
  body: call ? <Call {...call} /> : <small>{joined([sentence(kind), sentence(status)])}</small>,
});

export const History = ({ route, id }: { route: TimelineRoute; id: string }) => (
  <Card title="Timeline">
    <Loaded from={useRead(route, { at: [id] })}>
      {({ data, complete }) => (
        <>
          <Timeline moments={data.map(momentOf)} />
          {!complete && (
            <Notice tone="warn">There were more calls than these. The trace in the admin API has them all.</Notice>
          )}
        </>
      )}
    </Loaded>
  </Card>
);
