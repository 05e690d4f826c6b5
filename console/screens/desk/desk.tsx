import { CircleCheck } from 'lucide-react';
import { useState } from 'react';
import { Link } from 'wouter';
import { plural } from '../../../src/core/words.ts';
import { useList, useRead } from '../../api/hooks.ts';
import { Picker, useFilter } from '../../parts/filters.tsx';
import { Tick } from '../../parts/form.tsx';
import { Card, Figures, Page } from '../../parts/page.tsx';
import { Empty } from '../../parts/states.tsx';
import { type Column, Table } from '../../parts/table.tsx';
import { Badge, IdLink, Stacked, When } from '../../parts/text.tsx';
import { count, duration, joined, percent, sentence } from '../../parts/words.ts';
import { useMay } from '../../shell/shop.ts';
import { Apply, type Case, Cost, type Proposal } from './applying.tsx';

const CASES_PER_PAGE = 50;

function Performance() {
  const { data } = useRead('GET {s}/cases/figures');
  if (!data) return null;
  const { open, closed, closed_by_people, first_proposal_taken, median_seconds_to_resolve: seconds } = data;
  return (
    <Figures
      of={[
        ['Open cases', count(open)],
        ['Closed in 30 days', count(closed), `${count(closed - closed_by_people)} by themselves`],
        [
          'First proposal taken',
          percent(first_proposal_taken, closed_by_people),
          `Of ${count(closed_by_people)} closed by people`,
        ],
        ['Median time to resolve', seconds === null ? '–' : duration(seconds)],
      ]}
    />
  );
}

const CASE: Column<Case> = {
  name: 'Case',
  cell: ({ id, kind, summary, order_id, created_at }) => (
    <>
      <Link href={`/desk/${id}`}>
        <strong>{sentence(kind)}</strong>
      </Link>{' '}
      <span className="soft aside">
        <When at={created_at} /> {order_id && <IdLink to="orders" id={order_id} />}
      </span>
      <small>{summary}</small>
    </>
  ),
};

const CLOSED: Column<Case>[] = [
  CASE,
  {
    name: 'Resolution',
    cell: ({ resolution, resolved_by, note }) => (
      <Stacked under={joined([resolved_by, note])}>
        <Badge status={resolution ?? 'closed'} />
      </Stacked>
    ),
  },
  { name: 'Closed', kind: 'minor', cell: ({ closed_at }) => closed_at && <When at={closed_at} /> },
];

function Advice({ found, shown, pick }: { found: Case; shown?: Proposal; pick?: (proposal: Proposal) => void }) {
  const { id, proposals, run_id, last_outcome } = found;
  if (!shown) return <small>{run_id ? 'The advisor has nothing to propose.' : 'The advisor is reading it.'}</small>;
  return (
    <>
      {shown.summary}
      {last_outcome && (
        <small>
          <Badge status={last_outcome.status} /> {last_outcome.message}
        </small>
      )}
      {pick && proposals.length > 1 && (
        <details>
          <summary>Choose among {proposals.length}</summary>
          {proposals.map((proposal) => (
            <Tick
              key={proposal.id}
              type="radio"
              name={id}
              label={proposal.summary}
              checked={proposal === shown}
              onChange={() => pick(proposal)}
            />
          ))}
        </details>
      )}
    </>
  );
}

/** What is ticked is a proposal and not its case, so that new advice is never applied unseen. */
function useChoices(cases: Case[]) {
  const [ids, setIds] = useState<Record<string, string | undefined>>({});
  const choiceFor = ({ id, proposals }: Case) => proposals.find((proposal) => proposal.id === ids[id]);
  const shownFor = (found: Case) => choiceFor(found) ?? found.proposals[0];
  const chosen = cases.flatMap((found) => choiceFor(found) ?? []);
  const all = chosen.length > 0 && chosen.length === cases.filter(shownFor).length;
  return {
    chosen,
    all,
    choiceFor,
    shownFor,
    choose: ({ id }: Case, proposal?: Proposal) => setIds({ ...ids, [id]: proposal?.id }),
    toggleAll: () => setIds(all ? {} : Object.fromEntries(cases.map((found) => [found.id, shownFor(found)?.id]))),
  };
}

function OpenCases() {
  const list = useList('GET {s}/cases', { query: { status: 'open' } }, CASES_PER_PAGE);
  const { chosen, all, choiceFor, shownFor, choose, toggleAll } = useChoices(list.data ?? []);
  const may = useMay('operator');
  const tick: Column<Case> = {
    name: 'Select',
    kind: 'tick',
    head: <Tick label={<span className="unseen">Select all</span>} checked={all} onChange={toggleAll} />,
    cell: (found) =>
      shownFor(found) && (
        <input
          type="checkbox"
          aria-label={`Select: ${found.summary}`}
          checked={Boolean(choiceFor(found))}
          onChange={({ target }) => choose(found, target.checked ? shownFor(found) : undefined)}
        />
      ),
  };
  const columns: Column<Case>[] = [
    CASE,
    {
      name: 'Proposal',
      cell: (found) => (
        <Advice found={found} shown={shownFor(found)} pick={may ? (one) => choose(found, one) : undefined} />
      ),
    },
    { name: 'Cost', kind: 'cost', cell: (found) => found.proposals[0] && <Cost {...(shownFor(found) as Proposal)} /> },
  ];
  const empty = (
    <Empty title="Nothing is stuck" icon={<CircleCheck />}>
      A case opens when a payment, a refund or a booking needs a person.
    </Empty>
  );
  return (
    <Card>
      <div className="table cases">
        <Table label="Open cases" list={list} columns={may ? [tick, ...columns] : columns} empty={empty} />
      </div>
      <div className="row selection" data-shown={chosen.length > 0}>
        <span role="status">{chosen.length > 0 && `${plural(chosen.length, 'case')} selected`}</span>
        <Apply proposals={chosen} label="Review and apply" primary />
      </div>
    </Card>
  );
}

const ClosedCases = () => (
  <Card>
    <Table
      label="Closed cases"
      list={useList('GET {s}/cases', { query: { status: 'closed' } })}
      columns={CLOSED}
      empty={<Empty title="No case has been closed yet" />}
    />
  </Card>
);

export function Desk() {
  const [status, setStatus] = useFilter('status', 'open');
  return (
    <Page
      title="Exception desk"
      about="The advisor can only read and propose. Nothing happens until a person applies a proposal."
      actions={<Picker label="Status" value={status} onChange={setStatus} options={['open', 'closed']} />}
    >
      <Performance />
      {status === 'open' ? <OpenCases /> : <ClosedCases />}
    </Page>
  );
}
