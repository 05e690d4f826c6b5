import type { Body } from '../../api/client.ts';
import { useRead, useWrite } from '../../api/hooks.ts';
import { Action } from '../../parts/action.tsx';
import type { Entries } from '../../parts/entries.ts';
import { Field } from '../../parts/form.tsx';
import { Card, Page, Split } from '../../parts/page.tsx';
import { Empty, Loaded, Notice } from '../../parts/states.tsx';
import { type Column, Table } from '../../parts/table.tsx';
import { Badge, Copyable, Facts, IdLink, toneOf, When } from '../../parts/text.tsx';
import { joined, sentence } from '../../parts/words.ts';
import { Apply, type Case, Cost, OutcomeText, type Proposal } from './applying.tsx';
import { Runs } from './runs.tsx';

type Resolution = Body<'POST {s}/cases/{id}/resolution'>['resolution'];

const RESOLUTIONS: [Resolution, string][] = [
  ['handled', 'I have dealt with it'],
  ['not_paid', 'The provider shows no payment: release what it holds'],
  ['not_booked', 'The supplier shows no booking: release the payment'],
];

function Actions({ id, status }: Case) {
  const send = useWrite();
  const close = (entries: Entries) =>
    send('POST {s}/cases/{id}/resolution', {
      at: [id],
      body: { resolution: entries.required<Resolution>('resolution'), note: entries.text('note') },
    });
  const ask = () => send('POST {s}/cases/{id}/runs', { at: [id] });
  return (
    <>
      <Action label="Ask again" offered={status === 'open'} submit={ask} done="The advisor has read the case again.">
        <p>The advisor reads today's prices and policies, and replaces its proposals.</p>
      </Action>
      <Action
        label="Close by hand"
        confirm="Close the case"
        offered={status === 'open'}
        submit={close}
        done={({ resolution }) =>
          resolution === 'settled'
            ? 'The case is closed: a last look-up settled it, so nothing was released.'
            : 'The case is closed.'
        }
      >
        <Field name="resolution" label="Why" options={RESOLUTIONS} />
        <Field name="note" label="Note (optional)" maxLength={2000} />
      </Action>
    </>
  );
}

function Proposals({ proposals, status, last_outcome, run_id }: Case) {
  const columns: Column<Proposal>[] = [
    { name: 'Proposal', cell: ({ summary }) => summary },
    { name: 'Cost', kind: 'cost', cell: (proposal) => <Cost {...proposal} /> },
    {
      name: 'Actions',
      kind: 'actions',
      cell: (one) => <Apply label="Apply" proposals={status === 'open' ? [one] : []} primary={one.rank === 1} />,
    },
  ];
  const empty = <Empty title={run_id ? 'The advisor has nothing to propose' : 'The advisor is reading the case'} />;
  return (
    <Card title="Proposals, the best first">
      {last_outcome && (
        <Notice tone={toneOf(last_outcome.status)}>
          <OutcomeText {...last_outcome} />
        </Notice>
      )}
      <Table label="Proposals" list={{ data: proposals }} columns={columns} empty={empty} />
    </Card>
  );
}

const About = ({ order_id, checkout_session_id, closed_at, resolution, ...found }: Case) => (
  <Card title="Details">
    <Facts
      of={{
        Opened: <When at={found.created_at} />,
        Order: order_id && <IdLink to="orders" id={order_id} />,
        Session: checkout_session_id && <IdLink to="sessions" id={checkout_session_id} />,
        Stuck: found.subject_id !== order_id && <Copyable text={found.subject_id} label="the id" />,
        Closed: closed_at && <When at={closed_at} />,
        Resolution: resolution && joined([sentence(resolution), found.resolved_by], ' by '),
        Note: found.note,
      }}
    />
  </Card>
);

export function CaseDetail({ id }: { id: string }) {
  const reading = useRead('GET {s}/cases/{id}', { at: [id] });
  const { data } = reading;
  return (
    <Page
      title={data ? sentence(data.kind) : 'Case'}
      badge={data && <Badge status={data.status} />}
      about={data?.summary}
      back={['Exception desk', '/desk']}
      actions={data && <Actions {...data} />}
    >
      <Loaded from={reading}>
        {(found) => (
          <Split aside={<About {...found} />}>
            <Proposals {...found} />
            <Runs caseId={id} />
          </Split>
        )}
      </Loaded>
    </Page>
  );
}
