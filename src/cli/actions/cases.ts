import { SetupError } from '../../platform/setup-error.ts';
import { AdminClient, type List, type Options } from '../admin-client.ts';
import { list } from '../listing.ts';
import { printable, printJson, table } from '../output.ts';

type Proposal = Record<'id' | 'summary' | 'cost_display' | 'cost_note', string>;

interface Outcome extends Record<'proposal_id' | 'status' | 'message', string> {
  payment_url?: string;
}

export interface Case extends Record<'id' | 'kind' | 'status' | 'summary', string> {
  order_id: string | null;
  run_id: string | null;
  proposals: Proposal[];
  last_outcome: Outcome | null;
}

interface Replay {
  message: string;
  tool_calls: { tool: string; changed: boolean }[];
  rules_would_propose: string[];
}

type Figures = Record<'open' | 'closed' | 'closed_by_people' | 'first_proposal_taken', number> &
  Record<'first_proposal_share' | 'median_seconds_to_resolve', number | null>;

const pathOf = (id: string): string => `/cases/${encodeURIComponent(id)}`;

const wordsOf = ({ message, payment_url }: Outcome): string => (payment_url ? `${message} ${payment_url}` : message);

function printProposals(proposals: Proposal[]): void {
  const rows = proposals.map(({ id, summary, cost_display, cost_note }) => ({
    proposal: id,
    summary,
    cost: `${cost_display} (${cost_note})`,
  }));
  console.log(rows.length > 0 ? table(rows) : 'The advisor has not read it yet.');
}

export const listCases = (options: Options & { status?: string; kind?: string }) =>
  list<Case>(
    '/cases',
    options,
    ({ id, kind, summary, proposals: [first] }) => ({
      id,
      kind,
      summary,
      'first proposal': first ? `${first.summary}, for ${first.cost_display}` : '',
    }),
    { status: options.status, kind: options.kind },
  );

export async function show(id: string, options: Options): Promise<void> {
  const found = await new AdminClient(options).inShop<Case>('GET', pathOf(id));
  if (options.json) return printJson(found);
  console.log(`${found.kind}, ${found.status}: ${printable(found.summary)}\n`);
  printProposals(found.proposals);
  if (found.last_outcome)
    console.log(`\nLast tried: ${found.last_outcome.status}. ${printable(wordsOf(found.last_outcome))}`);
}

async function firstProposals(client: AdminClient, kind: string): Promise<string[]> {
  const { data } = await client.inShop<List<Case>>('GET', `/cases?${new URLSearchParams({ kind })}`);
  const ids = data.flatMap(({ proposals }) => proposals[0]?.id ?? []);
  if (ids.length === 0) throw new SetupError(`No open ${kind} case has a proposal.`);
  return ids;
}

export async function apply(named: string[], options: Options & { first?: string; note?: string }): Promise<void> {
  if (named.length > 0 === Boolean(options.first))
    throw new SetupError('Name the proposals (see `tillgate cases show`), or give --first and a kind.');
  const client = new AdminClient(options);
  const body = {
    proposal_ids: options.first ? await firstProposals(client, options.first) : named,
    note: options.note,
  };
  const answer = await client.inShop<{ outcomes: Outcome[] }>('POST', '/cases/apply', body);
  const applied = answer.outcomes.filter(({ status }) => status === 'applied').length;
  if (applied < answer.outcomes.length) process.exitCode = 1;
  if (options.json) return printJson(answer);
  console.log(
    table(answer.outcomes.map((each) => ({ proposal: each.proposal_id, status: each.status, message: wordsOf(each) }))),
  );
  console.log(`Applied ${applied} of ${answer.outcomes.length}.`);
}

export async function advise(id: string, options: Options): Promise<void> {
  const run = await new AdminClient(options).inShop<Pick<Case, 'proposals'>>('POST', `${pathOf(id)}/runs`, {});
  return options.json ? printJson(run) : printProposals(run.proposals);
}

export const listRuns = (id: string, options: Options) =>
  list<Record<string, string | number>>(`${pathOf(id)}/runs`, options, (run) => ({
    id: run.id,
    created: run.created_at,
    by: run.advisor === 'model' ? run.model : 'rules',
    tokens: `${run.input_tokens} in, ${run.output_tokens} out`,
    ms: run.latency_ms,
    failure: run.model_failure,
  }));

export async function replay(id: string, named: string | undefined, options: Options): Promise<void> {
  const client = new AdminClient(options);
  const runId = named ?? (await client.inShop<Case>('GET', pathOf(id))).run_id;
  if (!runId) throw new SetupError('The advisor has not read this case yet.');
  const replayed = await client.inShop<Replay>('GET', `${pathOf(id)}/runs/${encodeURIComponent(runId)}/replay`);
  if (options.json) return printJson(replayed);
  console.log(table(replayed.tool_calls.map(({ tool, changed }) => ({ tool, answer: changed ? 'changed' : 'same' }))));
  console.log(`\n${replayed.message}\nThe rules would now propose:`);
  for (const line of replayed.rules_would_propose) console.log(`  ${printable(line)}`);
}

export async function figures(options: Options & { days: string }): Promise<void> {
  const got = await new AdminClient(options).inShop<Figures>(
    'GET',
    `/cases/figures?${new URLSearchParams({ days: options.days })}`,
  );
  if (options.json) return printJson(got);
  console.log(`Open: ${got.open}. Closed in ${options.days} days: ${got.closed}.`);
  if (got.first_proposal_share !== null) {
    const share = `${Math.round(got.first_proposal_share * 100)}%`;
    console.log(
      `First proposal taken: ${got.first_proposal_taken} of the ${got.closed_by_people} that people closed (${share}).`,
    );
  }
  if (got.median_seconds_to_resolve !== null)
    console.log(`Median time to resolve: ${got.median_seconds_to_resolve} s.`);
}

export async function resolve(id: string, resolution: string, options: Options & { note?: string }): Promise<void> {
  const body = { resolution, note: options.note };
  const closed = await new AdminClient(options).inShop<{ resolution: string }>(
    'POST',
    `${pathOf(id)}/resolution`,
    body,
  );
  console.log(`Closed ${id} as ${closed.resolution}.`);
}
