import type { Item } from '../../api/client.ts';
import { useList, useRead } from '../../api/hooks.ts';
import { Peek } from '../../parts/dialog.tsx';
import { Card } from '../../parts/page.tsx';
import { Loaded, Notice } from '../../parts/states.tsx';
import { Pager } from '../../parts/table.tsx';
import { Badge, Facts, Json, Reveal, When } from '../../parts/text.tsx';
import { Timeline } from '../../parts/timeline.tsx';
import { count } from '../../parts/words.ts';

type Run = Item<'GET {s}/cases/{id}/runs'>;

const Comparison = ({ was, now }: { was: unknown; now: unknown }) => (
  <div className="pair exchange">
    <div>
      <h3>Then</h3>
      <Json value={was} />
    </div>
    <div>
      <h3>Now</h3>
      <Json value={now} />
    </div>
  </div>
);

const Replay = ({ id, case_id }: Run) => (
  <Loaded from={useRead('GET {s}/cases/{id}/runs/{run}/replay', { at: [case_id, id] }, { refetchInterval: false })}>
    {({ verdict, message, tool_calls, policy_versions, rules_would_propose }) => (
      <>
        <Notice tone={verdict === 'stale_data' ? 'warn' : 'info'}>{message}</Notice>
        <Timeline
          moments={tool_calls.map(({ tool, changed, result, result_now }) => ({
            title: <code>{tool}</code>,
            tone: changed ? 'warn' : 'good',
            aside: <Badge status={changed ? 'changed' : 'same'} />,
            body: changed && <Comparison was={result} now={result_now} />,
          }))}
        />
        <Facts
          of={{
            'Policies now': policy_versions.join(', '),
            'The rules would now propose': rules_would_propose.join('\n'),
          }}
        />
      </>
    )}
  </Loaded>
);

function RunCard({ run }: { run: Run }) {
  const { model, model_failure, input_tokens, output_tokens } = run;
  const replay = (
    <Peek label="Replay" title="The same tool calls, made now">
      <Replay {...run} />
    </Peek>
  );
  return (
    <Card title="How the advisor worked" actions={replay}>
      {model_failure && <Notice tone="warn">The rules took over from the model. {model_failure}</Notice>}
      <Facts
        of={{
          Ran: <When at={run.created_at} seconds />,
          Advisor: run.advisor === 'model' ? model : 'Rules',
          Took: `${count(run.latency_ms)} ms`,
          Tokens: model && `${count(input_tokens)} in, ${count(output_tokens)} out`,
          Policies: run.policy_versions.join(', '),
          Proposed: run.proposals.map(({ rank, summary }) => `${rank}. ${summary}`).join('\n'),
        }}
      />
      <Timeline
        moments={run.tool_calls.map(({ tool, ...call }) => ({
          title: <code>{tool}</code>,
          tone: 'info',
          body: <Reveal label="Arguments and result" value={call} />,
        }))}
      />
    </Card>
  );
}

/** One run at a time. */
export function Runs({ caseId }: { caseId: string }) {
  const list = useList('GET {s}/cases/{id}/runs', { at: [caseId] }, 1);
  return (
    <>
      <Loaded from={list}>{(runs) => runs.map((run) => <RunCard key={run.id} run={run} />)}</Loaded>
      <Pager {...list} />
    </>
  );
}
