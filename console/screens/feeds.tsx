import { Rss } from 'lucide-react';
import { plural } from '../../src/core/words.ts';
import { type Answer, type Item, urlOf } from '../api/client.ts';
import { useList, useRead, useWrite } from '../api/hooks.ts';
import { Action } from '../parts/action.tsx';
import { Peek } from '../parts/dialog.tsx';
import { Card, Page } from '../parts/page.tsx';
import { Empty, Loaded, Notice } from '../parts/states.tsx';
import { type Column, Table } from '../parts/table.tsx';
import { Badge, Stacked, When } from '../parts/text.tsx';
import { count } from '../parts/words.ts';
import { useShop } from '../shell/shop.ts';

const Report = ({ report }: { report: Answer<'GET {s}/feeds/openai/check'> }) => (
  <>
    <Notice tone={report.left_out > 0 ? 'warn' : 'good'}>
      {plural(report.items, 'item')} in the feed, and {count(report.left_out)} left out.
    </Notice>
    <Table
      label="Problems"
      list={{ data: report.problems }}
      columns={[
        {
          name: 'Problem',
          cell: ({ message, ids }) => <Stacked under={ids.slice(0, 10).join(', ')}>{message}</Stacked>,
        },
        {
          name: 'Effect',
          cell: ({ left_out }) => <Badge status={left_out ? 'left_out' : 'warning'} tone={left_out ? 'bad' : 'warn'} />,
        },
        { name: 'Items', kind: 'number', cell: (problem) => count(problem.count) },
      ]}
    />
  </>
);

/** It reads the whole catalogue, so it runs only when asked. */
const Check = () => (
  <Loaded from={useRead('GET {s}/feeds/openai/check', {}, { refetchInterval: false })}>
    {(report) => <Report report={report} />}
  </Loaded>
);

function SendNow({ id, address }: Item<'GET {s}/feeds'>) {
  const send = useWrite();
  return (
    <Action
      label="Send now"
      submit={() => send('POST {s}/feeds/{id}/runs', { at: [id] })}
      done="The feed is on its way."
    >
      <p>The catalogue goes to {address} now, ahead of its schedule.</p>
    </Action>
  );
}

const FEEDS: Column<Item<'GET {s}/feeds'>>[] = [
  { name: 'Feed', cell: ({ id, address }) => <Stacked under={address}>{id}</Stacked> },
  { name: 'Last run', cell: ({ last_run }) => <Badge status={last_run?.status ?? 'not_yet_sent'} /> },
  { name: 'Next run', kind: 'minor', cell: ({ next_run_at }) => next_run_at && <When at={next_run_at} /> },
  { name: 'Actions', kind: 'actions', cell: (feed) => <SendNow {...feed} /> },
];

const RUNS: Column<Item<'GET {s}/feed-runs'>>[] = [
  { name: 'Feed', cell: ({ feed, error }) => <Stacked under={error}>{feed}</Stacked> },
  { name: 'Status', cell: ({ status }) => <Badge status={status} /> },
  { name: 'Started', cell: ({ starts_at }) => <When at={starts_at} /> },
  { name: 'Items', kind: 'minor number', cell: ({ report }) => count(report.items) },
  { name: 'Left out', kind: 'minor number', cell: ({ report }) => count(report.left_out) },
  {
    name: 'Report',
    kind: 'actions',
    cell: ({ report }) => (
      <Peek label="Report" title="Feed report">
        <Report report={report} />
      </Peek>
    ),
  },
];

export function Feeds() {
  const actions = (
    <>
      <Peek label="Check the catalogue" title="What ChatGPT's feed would hold">
        <Check />
      </Peek>
      <a className="button" href={urlOf('GET {s}/feeds/openai', useShop().id)} download>
        Download ChatGPT's feed
      </a>
    </>
  );
  const unscheduled = (
    <Empty title="No feed is sent on a schedule" icon={<Rss />}>
      Name an SFTP server or an ACP receiver under <code>feeds</code> in the shop's settings.
    </Empty>
  );
  return (
    <Page title="Feeds" about="How agents learn what you sell." actions={actions}>
      <Card title="Scheduled">
        <Table label="Feeds" list={useList('GET {s}/feeds')} columns={FEEDS} empty={unscheduled} />
      </Card>
      <Card title="Runs">
        <Table label="Runs" list={useList('GET {s}/feed-runs')} columns={RUNS} empty={<Empty title="No runs yet" />} />
      </Card>
    </Page>
  );
}
