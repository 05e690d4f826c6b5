import { KeyRound } from 'lucide-react';
import type { ReactNode } from 'react';
import { useList } from '../../api/hooks.ts';
import { Bar } from '../../parts/bars.tsx';
import { Card, Page } from '../../parts/page.tsx';
import { Empty } from '../../parts/states.tsx';
import { type Column, Table } from '../../parts/table.tsx';
import { Badge, Stacked, shortId, When } from '../../parts/text.tsx';
import { joined, money } from '../../parts/words.ts';
import { CreateKey, type Key, KeyActions } from './key-actions.tsx';

export const KEY_TABS = { '/keys': 'Keys', '/keys/grants': 'Grants', '/keys/policies': 'Policies' };

const NEARLY_SPENT = 0.8;

function Ceiling({ scope, effect, amount, spent, currency, text }: Key['ceilings'][number]) {
  const most = money(amount, currency);
  if (spent === null) {
    return (
      <small title={text}>
        {effect === 'approval' ? 'Approval above' : 'At most'} {most} per {scope.replace('_', ' ')}
      </small>
    );
  }
  return (
    <div className="ceiling" title={text}>
      {money(spent, currency)}{' '}
      <span className="soft">
        of {most} {scope === 'day' ? 'today' : 'this month'}
      </span>
      <Bar part={spent} whole={amount} tone={spent >= amount * NEARLY_SPENT ? 'warn' : undefined} />
    </div>
  );
}

function Ceilings({ ceilings, revoked_at }: Key) {
  if (revoked_at) return <Badge status="revoked" />;
  if (ceilings.length === 0) return <small>No ceiling</small>;
  return ceilings.map((ceiling) => <Ceiling key={ceiling.policy + ceiling.rule + ceiling.scope} {...ceiling} />);
}

const COLUMNS: Column<Key>[] = [
  {
    name: 'Name',
    cell: ({ id, name, person, scopes = [] }) => (
      <Stacked under={joined([person?.email ?? shortId(id), scopes.join(', ')])}>
        <strong>{name}</strong>
      </Stacked>
    ),
  },
  { name: 'Spend and ceilings', cell: (key) => <Ceilings {...key} /> },
  { name: 'Created', kind: 'minor', cell: ({ created_at }) => <When at={created_at} /> },
  { name: 'Actions', kind: 'actions', cell: (key) => <KeyActions {...key} /> },
];

const Credentials = ({ kind, empty }: { kind: Key['kind']; empty: ReactNode }) => (
  <Page title="Keys and policies" tabs={KEY_TABS} actions={kind === 'key' && <CreateKey />}>
    <Card>
      <Table
        label={`The shop's ${kind}s`}
        list={useList('GET {s}/keys', { query: { kind } })}
        columns={COLUMNS}
        empty={
          <Empty title={`No ${kind}s yet`} icon={<KeyRound />}>
            {empty}
          </Empty>
        }
      />
    </Card>
  </Page>
);

export const Keys = () => <Credentials kind="key" empty="Each agent platform gets a key of its own." />;

export const Grants = () => (
  <Credentials kind="grant" empty="A grant appears when a person connects their assistant to this shop." />
);
