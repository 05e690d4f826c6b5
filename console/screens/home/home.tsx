import { ChartColumn } from 'lucide-react';
import { sum } from '../../../src/core/money.ts';
import type { Answer } from '../../api/client.ts';
import { useRead } from '../../api/hooks.ts';
import { Bar, Bars } from '../../parts/bars.tsx';
import { Picker, useFilter } from '../../parts/filters.tsx';
import { Card, Figures, Page } from '../../parts/page.tsx';
import { CatchingUp, Empty, Loaded } from '../../parts/states.tsx';
import { type Column, Table, useSlices } from '../../parts/table.tsx';
import { count, money, percent, sentence } from '../../parts/words.ts';
import { Attention, Checklist } from './errands.tsx';
import { SalesChart } from './sales-chart.tsx';

export type Overview = Answer<'GET {s}/overview'>;
type Platform = Overview['funnel'][number];

const PERIODS = [7, 30, 90, 365].map((days) => [String(days), `Last ${days} days`] as const);

const trend = (now: number, before: number) =>
  before > 0 ? `${now < before ? '−' : '+'}${percent(Math.abs(now - before), before)} on the period before` : undefined;

function Totals({ sales: { total, previous }, funnel, currency }: Overview) {
  const [opened, ordered] = [sum(funnel, (one) => one.opened), sum(funnel, (one) => one.ordered)];
  return (
    <Figures
      of={[
        ['Net sales', money(total.net, currency), trend(total.net, previous.net)],
        ['Orders', count(total.orders), trend(total.orders, previous.orders)],
        [
          'Conversion',
          percent(ordered, opened),
          opened > 0 ? `${count(ordered)} of ${count(opened)} sessions` : undefined,
        ],
        [
          'Refunded',
          money(total.refunded, currency),
          total.gross > 0 ? `${percent(total.refunded, total.gross)} of gross sales` : undefined,
        ],
      ]}
    />
  );
}

const stage = (name: string, reached: Exclude<keyof Platform, 'platform'>, kind?: 'minor'): Column<Platform> => ({
  name,
  kind,
  cell: (row) => (
    <>
      {count(row[reached])}{' '}
      <span className="soft aside">{reached !== 'opened' && percent(row[reached], row.opened)}</span>
      <Bar part={row[reached]} whole={row.opened} />
    </>
  ),
});

const FUNNEL: Column<Platform>[] = [
  { name: 'Platform', cell: ({ platform }) => <strong>{platform}</strong> },
  stage('Opened', 'opened'),
  stage('Ready to pay', 'ready', 'minor'),
  stage('Tried to pay', 'payment_tried', 'minor'),
  stage('Ordered', 'ordered'),
];

const Funnel = ({ funnel }: Overview) => (
  <Card title="From session to order">
    <div className="table funnel">
      <Table
        label="Funnel by agent platform"
        list={useSlices(funnel, 6)}
        columns={FUNNEL}
        empty={<Empty title="No sessions in this period" />}
      />
    </div>
  </Card>
);

function Abandoned({ abandoned }: Overview) {
  const whole = sum(abandoned, ({ sessions }) => sessions);
  const measures = abandoned.map(({ reason, sessions }) => ({
    name: sentence(reason),
    said: count(sessions),
    part: sessions,
    whole,
  }));
  return (
    <Card title="Why sessions were abandoned">
      {whole > 0 ? <Bars of={measures} /> : <Empty title="None in this period" />}
    </Card>
  );
}

const Sales = (overview: Overview) => (
  <Card title="Net sales by day">
    {overview.sales.total.gross + overview.sales.total.refunded === 0 ? (
      <Empty title="No sales in this period" icon={<ChartColumn />} />
    ) : (
      <SalesChart key={overview.sales.days.length} {...overview} />
    )}
  </Card>
);

export function Home() {
  const [days, setDays] = useFilter('days', '30');
  const reading = useRead('GET {s}/overview', { query: { days: Number(days) } }, { smooth: true });
  return (
    <Page title="Home" actions={<Picker label="Period" value={days} onChange={setDays} options={PERIODS} />}>
      <Loaded from={reading}>
        {(overview) => (
          <>
            {overview.catching_up && <CatchingUp />}
            <Checklist {...overview} />
            <Totals {...overview} />
            <div className="split level">
              <Sales {...overview} />
              <Attention {...overview} />
              <Funnel {...overview} />
              <Abandoned {...overview} />
            </div>
          </>
        )}
      </Loaded>
    </Page>
  );
}
