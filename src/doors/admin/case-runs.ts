import { z } from 'zod';
import { findCase } from '../../desk/dockets.ts';
import { replayRun } from '../../desk/replaying.ts';
import { adviseOnce, listRuns, type Run } from '../../desk/runs.ts';
import type { Door } from '../door.ts';
import { listOf, pageQuery, renderPage } from '../http/paging.ts';
import { proposalBody, renderProposal } from './case-view.ts';
import { described, oneInShop, originOf, SHOP, unwrap } from './route.ts';

const RUNS = `${SHOP}/cases/:id/runs`;

const callBody = z.object({ tool: z.string(), arguments: z.unknown(), result: z.unknown() });

const runBody = z
  .object({
    id: z.string(),
    case_id: z.string(),
    input: z.object({ kind: z.string(), summary: z.string() }).describe('The case as the advisor was given it.'),
    policy_versions: z.array(z.string()).describe('Such as `travel@3`.'),
    tool_calls: z.array(callBody),
    proposals: z.array(proposalBody),
    advisor: z.enum(['rules', 'model']).describe('Which made the proposals.'),
    model: z.string().nullable(),
    model_failure: z.string().nullable().describe('Why the rules took over from the model.'),
    input_tokens: z.int(),
    output_tokens: z.int(),
    latency_ms: z.int(),
    created_at: z.iso.datetime(),
  })
  .meta({ id: 'AdvisorRun' });

const replayBody = z.object({
  verdict: z
    .enum(['stale_data', 'same_data'])
    .describe('`same_data`: every tool answers as it did, so a proposal that was wrong was a bad call.'),
  message: z.string(),
  policy_versions: z.array(z.string()).describe('Those in force now.'),
  tool_calls: z.array(callBody.extend({ result_now: z.unknown(), changed: z.boolean() })),
  rules_would_propose: z.array(z.string()).describe("From today's data, the best first."),
});

const renderRun = (run: Run): z.input<typeof runBody> => ({
  id: run.id,
  case_id: run.caseId,
  input: run.input,
  policy_versions: run.policyVersions,
  tool_calls: run.calls,
  proposals: run.proposals.map(renderProposal),
  advisor: run.model && !run.failure ? 'model' : 'rules',
  model: run.model ?? null,
  model_failure: run.failure ?? null,
  input_tokens: run.inputTokens,
  output_tokens: run.outputTokens,
  latency_ms: run.latencyMs,
  created_at: run.createdAt.toISOString(),
});

export const caseRunRoutes: Door = async (app, services) => {
  app.get(
    RUNS,
    described("List the advisor's runs on a case", { params: oneInShop, querystring: pageQuery }, listOf(runBody)),
    async ({ params, query }) =>
      renderPage(await listRuns(services, await findCase(services, params.shop, params.id), query), renderRun),
  );

  app.post(
    RUNS,
    described('Ask the advisor again', { params: oneInShop, body: z.strictObject({}) }, runBody, 201),
    async (request, reply) => {
      const found = await findCase(services, request.params.shop, request.params.id);
      const answer = await adviseOnce(services, found, originOf(services, request, 'advise_case'));
      return renderRun(unwrap(reply.code(201), answer));
    },
  );

  app.get(
    `${RUNS}/:run/replay`,
    described(
      "Make a run's tool calls again, to tell stale data from a bad call. It changes nothing",
      { params: oneInShop.extend({ run: z.string() }) },
      replayBody,
    ),
    async ({ params }) => {
      const replay = await replayRun(services, await findCase(services, params.shop, params.id), params.run);
      return {
        verdict: replay.stale ? ('stale_data' as const) : ('same_data' as const),
        message: replay.message,
        policy_versions: replay.policyVersions,
        tool_calls: replay.calls.map(({ resultNow, ...call }) => ({ ...call, result_now: resultNow })),
        rules_would_propose: replay.byRules,
      };
    },
  );
};
