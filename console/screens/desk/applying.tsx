import { useState } from 'react';
import { sum } from '../../../src/core/money.ts';
import { plural } from '../../../src/core/words.ts';
import type { Item } from '../../api/client.ts';
import { useWrite } from '../../api/hooks.ts';
import { Action } from '../../parts/action.tsx';
import { Field } from '../../parts/form.tsx';
import { Notice } from '../../parts/states.tsx';
import { Table } from '../../parts/table.tsx';
import { Badge, Copyable, IdLink, Stacked } from '../../parts/text.tsx';
import { count, money } from '../../parts/words.ts';
import { useMay } from '../../shell/shop.ts';

export type Case = Item<'GET {s}/cases'>;
export type Proposal = Case['proposals'][number];
type Outcome = NonNullable<Case['last_outcome']>;

export const Cost = ({ cost, currency, cost_note }: Proposal) => (
  <Stacked under={cost_note}>{money(cost, currency)}</Stacked>
);

export const OutcomeText = ({ message, payment_url }: Outcome) => (
  <Stacked under={useMay('operator') && payment_url && <Copyable text={payment_url} label="the payment link" />}>
    {message}
  </Stacked>
);

/** What still needs a person comes first. */
function Outcomes({ outcomes }: { outcomes: Outcome[] }) {
  const applied = outcomes.filter(({ status }) => status === 'applied');
  const others = outcomes.filter(({ status }) => status !== 'applied');
  return (
    <>
      <Notice tone={others.length > 0 ? 'warn' : 'good'}>
        Applied {count(applied.length)} of {count(outcomes.length)}.
      </Notice>
      <Table
        label="Outcomes"
        list={{ data: [...others, ...applied] }}
        columns={[
          { name: 'Outcome', cell: ({ status }) => <Badge status={status} /> },
          { name: 'What happened', cell: (outcome) => <OutcomeText {...outcome} /> },
          { name: 'Case', kind: 'minor', cell: ({ case_id }) => case_id && <IdLink to="desk" id={case_id} /> },
        ]}
      />
    </>
  );
}

/** Proposals that say the same are one row. Costs fall on different parties, so only like is added to like. */
function alike(proposals: Proposal[]) {
  const nameOf = ({ summary, cost_note, currency }: Proposal) => [summary, cost_note, currency].join();
  return [...new Map(proposals.map((proposal) => [nameOf(proposal), proposal]))].map(([name, one]) => {
    const same = proposals.filter((proposal) => nameOf(proposal) === name);
    return { ...one, cases: same.length, cost: sum(same, ({ cost }) => cost) };
  });
}

export function Apply({ proposals, label, primary }: { proposals: Proposal[]; label: string; primary: boolean }) {
  const send = useWrite();
  // The cases are read again while the dialog is open, and what is applied must be what was reviewed.
  const [reviewed, setReviewed] = useState(proposals);
  return (
    <Action
      label={label}
      title={reviewed.length > 1 ? 'Apply these proposals' : 'Apply'}
      confirm={`Apply ${plural(reviewed.length, 'proposal')}`}
      look={primary ? 'primary' : undefined}
      wide
      onOpen={() => setReviewed(proposals)}
      offered={proposals.length > 0}
      submit={(entries) =>
        send('POST {s}/cases/apply', {
          body: { proposal_ids: reviewed.map(({ id }) => id), note: entries.text('note') },
        })
      }
      done={({ outcomes }) => <Outcomes outcomes={outcomes} />}
    >
      <p className="soft">Each is priced and checked again first. If anything has moved, that one is left undone.</p>
      <Table
        label="Proposals"
        list={{ data: alike(reviewed) }}
        columns={[
          { name: 'Proposal', cell: ({ summary }) => summary },
          { name: 'Cases', kind: 'number', cell: ({ cases }) => cases },
          { name: 'Cost', kind: 'cost', cell: (proposal) => <Cost {...proposal} /> },
        ]}
      />
      <Field name="note" label="Note (optional)" maxLength={2000} />
    </Action>
  );
}
