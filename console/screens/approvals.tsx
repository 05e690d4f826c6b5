import { Stamp } from 'lucide-react';
import type { Item } from '../api/client.ts';
import { useList, useWrite } from '../api/hooks.ts';
import { Action } from '../parts/action.tsx';
import { Picker, useFilter } from '../parts/filters.tsx';
import { Field } from '../parts/form.tsx';
import { Card, Page } from '../parts/page.tsx';
import { Empty, Loaded, Notice } from '../parts/states.tsx';
import { Pager } from '../parts/table.tsx';
import { Badge, Facts, IdLink, When } from '../parts/text.tsx';
import { joined, money, sentence } from '../parts/words.ts';

type Approval = Item<'GET {s}/approvals'>;

function Decide({ approval, decision }: { approval: Approval; decision: 'approve' | 'reject' }) {
  const send = useWrite();
  const { id, purpose, summary, total, forfeit, currency } = approval;
  const approving = decision === 'approve';
  return (
    <Action
      label={sentence(decision)}
      title={`${sentence(decision)} this ${purpose}?`}
      look={approving ? 'primary' : 'danger'}
      offered={approval.status === 'pending'}
      done={approving ? 'Approved. The agent can now go ahead.' : 'Rejected.'}
      submit={(entries) =>
        send('POST {s}/approvals/{id}/decision', { at: [id], body: { decision, note: entries.text('note') } })
      }
    >
      <Facts of={{ For: summary, Total: money(total, currency), Forfeit: forfeit > 0 && money(forfeit, currency) }} />
      <Field name="note" label="Note (optional)" hint="Whoever asked can read it." maxLength={500} />
    </Action>
  );
}

function Request({ approval }: { approval: Approval }) {
  const { status, currency, decision, requested_by: asker, reasons } = approval;
  const some = (amountMinor: number) => amountMinor > 0 && money(amountMinor, currency);
  const actions = (
    <>
      <Badge status={status} />
      <Decide approval={approval} decision="reject" />
      <Decide approval={approval} decision="approve" />
    </>
  );
  return (
    <Card title={`${money(approval.total, currency)} · ${approval.summary}`} actions={actions}>
      {reasons.map(({ code, message }) => (
        <Notice key={code + message} tone={status === 'pending' ? 'warn' : 'plain'}>
          {message}
        </Notice>
      ))}
      <Facts
        of={{
          'Asked by': joined([asker.name, asker.email]),
          'The agent says': approval.justification && <blockquote>{approval.justification}</blockquote>,
          Travellers: approval.travellers.join(', '),
          Forfeit: some(approval.forfeit),
          Refund: some(approval.refund),
          'May rise by': some(approval.tolerance),
          'Mailed to': approval.approver,
          Session: <IdLink to="sessions" id={approval.checkout_session_id} />,
          Expires: status === 'pending' && <When at={approval.expires_at} />,
          Decided: decision && (
            <>
              <When at={decision.at} /> by {joined([decision.by, decision.note], ': ')}
            </>
          ),
        }}
      />
    </Card>
  );
}

export function Approvals() {
  const [status, setStatus] = useFilter<Approval['status'] | 'all'>('status', 'pending');
  const list = useList('GET {s}/approvals', { query: { status: status === 'all' ? undefined : status } }, 10);
  const filter = (
    <Picker label="Status" value={status} onChange={setStatus} options={['pending', 'approved', 'rejected', 'all']} />
  );
  const empty = (
    <Card>
      <Empty title={status === 'pending' ? 'Nothing waits for approval' : 'No such approvals'} icon={<Stamp />}>
        A request appears here when a policy says that a person must agree.
      </Empty>
    </Card>
  );
  return (
    <Page
      title="Approvals"
      about="Approving charges nothing. It lets the agent go ahead with this one quote."
      actions={filter}
    >
      <Loaded from={list}>
        {(approvals) =>
          approvals.length > 0 ? approvals.map((one) => <Request key={one.id} approval={one} />) : empty
        }
      </Loaded>
      <Pager {...list} />
    </Page>
  );
}
