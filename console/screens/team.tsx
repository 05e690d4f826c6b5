import { type ReactNode, useState } from 'react';
import type { Answer, Item } from '../api/client.ts';
import { useList, useWrite } from '../api/hooks.ts';
import { Action } from '../parts/action.tsx';
import type { Entries } from '../parts/entries.ts';
import { SearchBox, useFilter, useSettled } from '../parts/filters.tsx';
import { Field } from '../parts/form.tsx';
import { Card, Page } from '../parts/page.tsx';
import { Empty, NoMatch } from '../parts/states.tsx';
import { type Column, Table } from '../parts/table.tsx';
import { Badge, Secret, Stacked, shortId, When } from '../parts/text.tsx';
import { joined, money, sentence } from '../parts/words.ts';
import { type Role, useSession, useShop } from '../shell/shop.ts';

type Member = Item<'GET {s}/operators'>;
type Entry = Item<'GET {s}/audit'>;

const TABS = { '/team': 'Operators', '/team/audit': 'Audit log' };

const ROLES: [Role, string][] = [
  ['read_only', 'Read only: sees everything, changes nothing'],
  ['operator', 'Operator: orders, products, approvals and cases'],
  ['owner', 'Owner: also keys, policies, team and settings'],
];

const renderInvitation = ({ email, role, url, mailed }: Answer<'POST {s}/operators'>) => (
  <Secret text={url} label="the link">
    {mailed ? `This link is on its way to ${email}.` : `Send this link to ${email}.`} It works once, and is not shown
    again. Their role: {sentence(role)}.
  </Secret>
);

function InvitationInputs(): ReactNode {
  const [email, setEmail] = useState('');
  const listed = useList('GET {s}/operators').data?.find((member) => member.email === email.trim().toLowerCase());
  return (
    <>
      <Field
        name="email"
        label="Email"
        type="email"
        hint="To reset someone's password, invite them again."
        onChange={(event) => setEmail(event.target.value)}
        required
      />
      {listed?.status === 'active' ? (
        <p>They are in the team already, and keep their role: {sentence(listed.role)}.</p>
      ) : (
        <Field key={listed?.role} name="role" label="Role" options={ROLES} initial={listed?.role ?? 'operator'} />
      )}
    </>
  );
}

function Invite() {
  const send = useWrite();
  const submit = (entries: Entries) =>
    send('POST {s}/operators', { body: { email: entries.required('email'), role: entries.text<Role>('role') } });
  return (
    <Action
      label="Invite"
      title="Invite an operator"
      look="primary"
      needs="owner"
      submit={submit}
      done={renderInvitation}
    >
      <InvitationInputs />
    </Action>
  );
}

function Manage({ email, role, status }: Member) {
  const send = useWrite();
  if (useSession().name === email) return <small>You</small>;
  const change = (entries: Entries) =>
    send('PATCH {s}/operators/{email}', { at: [email], body: { role: entries.required<Role>('role') } });
  const remove = () => send('DELETE {s}/operators/{email}', { at: [email] });
  return (
    <>
      <Action
        label="Change role"
        title={email}
        needs="owner"
        offered={status === 'active'}
        submit={change}
        done="The role is changed."
      >
        <Field name="role" label="Role" options={ROLES} initial={role} />
      </Action>
      <Action label="Remove" title={`Remove ${email}?`} look="danger" needs="owner" submit={remove} done="Removed.">
        <p>They lose this shop at once. What they did stays in the audit log.</p>
      </Action>
    </>
  );
}

const MEMBERS: Column<Member>[] = [
  { name: 'Operator', cell: ({ email }) => <strong>{email}</strong> },
  { name: 'Role', cell: ({ role }) => sentence(role) },
  { name: 'Status', kind: 'minor', cell: ({ status }) => <Badge status={status} /> },
  { name: 'Actions', kind: 'actions', cell: (member) => <Manage key={member.email} {...member} /> },
];

export const Team = () => (
  <Page title="Team" tabs={TABS} actions={<Invite />}>
    <Card>
      <Table
        label="Operators"
        list={useList('GET {s}/operators')}
        columns={MEMBERS}
        empty={<Empty title="No operators yet" />}
      />
    </Card>
  </Page>
);

function Deed({ summary, subject_id, details }: Entry) {
  const { currency } = useShop();
  const said = Object.entries(details).map(([name, value]) => {
    const isMoney = typeof value === 'number' && ['amount', 'price'].includes(name);
    return `${sentence(name)}: ${isMoney ? money(value, currency) : String(value)}`;
  });
  return <Stacked under={joined([subject_id && shortId(subject_id), ...said])}>{summary}</Stacked>;
}

const ENTRIES: Column<Entry>[] = [
  { name: 'Who', cell: ({ actor, created_at }) => <Stacked under={<When at={created_at} seconds />}>{actor}</Stacked> },
  { name: 'Action', cell: (entry) => <Deed {...entry} /> },
  {
    name: 'Outcome',
    cell: ({ outcome, error_code }) => (
      <Stacked under={error_code}>
        <Badge status={outcome} />
      </Stacked>
    ),
  },
];

export function AuditLog() {
  const [search, setSearch] = useFilter('q');
  const sought = useSettled(search).trim();
  const query = sought.includes('@') || sought === 'admin' ? { actor: sought } : { subject_id: sought };
  const empty = sought ? <NoMatch /> : <Empty title="Nobody has changed anything yet" />;
  return (
    <Page title="Team" tabs={TABS}>
      <div className="row">
        <SearchBox label="An operator's email, or an id" value={search} onChange={setSearch} />
      </div>
      <Card>
        <Table label="Audit log" list={useList('GET {s}/audit', { query })} columns={ENTRIES} empty={empty} />
      </Card>
    </Page>
  );
}
