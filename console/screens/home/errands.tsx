import { ChevronRight, Circle, CircleCheck } from 'lucide-react';
import { Link } from 'wouter';
import { Card } from '../../parts/page.tsx';
import { Badge, type Tone } from '../../parts/text.tsx';
import { count } from '../../parts/words.ts';
import { useMay } from '../../shell/shop.ts';
import type { Overview } from './home.tsx';

const WORRIES: Record<keyof Overview['attention'], [label: string, href: string, tone: Tone]> = {
  open_cases: ['Open cases', '/desk', 'bad'],
  pending_approvals: ['Waiting for approval', '/approvals', 'warn'],
  failed_webhooks: ['Webhooks never taken', '/webhooks?status=failed', 'bad'],
  waiting_webhooks: ['Webhooks being retried', '/webhooks?status=waiting', 'warn'],
  failed_imports: ['Failed import', '/products/imports', 'bad'],
  failed_feeds: ['Failed feeds', '/feeds', 'bad'],
};

export function Attention({ attention }: Overview) {
  const worries = Object.entries(WORRIES)
    .map(([name, worry]) => [attention[name as keyof typeof WORRIES], ...worry] as const)
    .sort(([one], [other]) => Math.sign(other) - Math.sign(one));
  return (
    <Card title="Needs attention">
      <ul className="errands">
        {worries.map(([many, label, href, tone]) => (
          <li key={href}>
            <Link href={href}>
              <span className={many > 0 ? undefined : 'soft'}>{label}</span>
              <Badge status={count(many)} tone={many > 0 ? tone : 'plain'} /> <ChevronRight />
            </Link>
          </li>
        ))}
      </ul>
    </Card>
  );
}

const WHERE: Record<Overview['checklist'][number]['id'], string> = {
  payments: '/settings',
  catalogue: '/products/imports',
  shipping: '/settings',
  links: '/settings',
  key: '/keys',
  operator: '/team',
  order: '/orders',
};

export function Checklist({ checklist }: Overview) {
  const finished = checklist.filter(({ done }) => done).length;
  if (!useMay('owner') || finished === checklist.length) return null;
  return (
    <Card
      title="Set up your shop"
      actions={
        <small>
          {finished} of {checklist.length} done
        </small>
      }
    >
      <ul className="errands">
        {checklist.map(({ id, title, done }) => (
          <li key={id} className={done ? 'good' : undefined}>
            <Link href={WHERE[id]}>
              {done ? <CircleCheck /> : <Circle />}
              <span className={done ? 'soft' : undefined}>{title}</span>
              {done ? <span className="unseen">Done</span> : <ChevronRight />}
            </Link>
          </li>
        ))}
      </ul>
    </Card>
  );
}
