import { z } from 'zod';
import { applyProposals } from '../../desk/applying.ts';
import { closeByHand } from '../../desk/closing.ts';
import { docketOf, findCase, listDockets } from '../../desk/dockets.ts';
import { figuresOf, MAX_CASES_COUNTED } from '../../desk/figures.ts';
import type { Door } from '../door.ts';
import { listOf, pageQuery, renderPage } from '../http/paging.ts';
import { caseRunRoutes } from './case-runs.ts';
import { caseBody, caseKind, outcomeBody, renderCase, renderOutcome } from './case-view.ts';
import { actorName, described, inShop, oneInShop, originOf, SHOP, takeKey, unwrap } from './route.ts';

const CASES = `${SHOP}/cases`;

const listQuery = pageQuery.extend({ status: caseBody.shape.status.default('open'), kind: caseKind.optional() });

const note = z.string().max(2000).optional();

const decision = z.strictObject({
  resolution: z
    .enum(['not_paid', 'not_booked', 'handled'])
    .describe('`not_paid` releases a stuck payment and `not_booked` a stuck booking; `handled` closes any other case.'),
  note,
});

const application = z.strictObject({
  proposal_ids: z
    .array(z.string().max(100))
    .min(1)
    .max(100)
    .describe('At most one of each case is applied: the first.'),
  note,
});

const appliedBody = z.object({ outcomes: z.array(outcomeBody).describe('In the order asked.') });

const figuresQuery = z.object({ days: z.coerce.number().int().min(1).max(366).default(30) });

const figuresBody = z.object({
  open: z.int(),
  open_by_kind: z.array(z.object({ kind: z.string(), count: z.int() })),
  closed: z.int().describe(`In those days, up to the latest ${MAX_CASES_COUNTED}. The rest is about these.`),
  closed_by_people: z.int(),
  first_proposal_taken: z.int(),
  first_proposal_share: z.number().nullable().describe('Of those closed by people, from 0 to 1.'),
  median_seconds_to_resolve: z.int().nullable(),
});

export const caseRoutes: Door = async (app, services) => {
  app.get(
    CASES,
    described('List what waits for a person', { params: inShop, querystring: listQuery }, listOf(caseBody)),
    async ({ params, query: { status, kind, ...page } }) =>
      renderPage(await listDockets(services, params.shop, { open: status === 'open', kind }, page), (docket) =>
        renderCase(docket, services.publicUrl()),
      ),
  );

  app.get(
    `${CASES}/figures`,
    described('How well the desk is doing', { params: inShop, querystring: figuresQuery }, figuresBody),
    async ({ params, query }) => {
      const figures = await figuresOf(services, params.shop, query.days);
      return {
        open: figures.open.reduce((total, { count }) => total + count, 0),
        open_by_kind: figures.open,
        closed: figures.closed,
        closed_by_people: figures.decided,
        first_proposal_taken: figures.firstTaken,
        first_proposal_share: figures.firstShare,
        median_seconds_to_resolve: figures.medianSeconds,
      };
    },
  );

  app.get(`${CASES}/:id`, described('Read a case', { params: oneInShop }, caseBody), async ({ params }) =>
    renderCase(await docketOf(services, await findCase(services, params.shop, params.id)), services.publicUrl()),
  );

  app.post(
    `${CASES}/apply`,
    described('Apply proposals, and report what came of each', { params: inShop, body: application }, appliedBody),
    async (request, reply) => {
      const { params, body } = request;
      const origin = originOf(services, request, 'apply_proposals');
      const outcomes = unwrap(reply, await applyProposals(services, params.shop, origin, body.proposal_ids, body.note));
      return { outcomes: outcomes.map((outcome) => renderOutcome(outcome, services.publicUrl())) };
    },
  );

  app.post(
    `${CASES}/:id/resolution`,
    described(
      'Close a case. Safe to repeat, and 409 if anything else closed it',
      { params: oneInShop, body: decision },
      caseBody,
    ),
    async (request, reply) => {
      const { params, body } = request;
      await takeKey(services, request, reply, 'resolve_case');
      const found = await findCase(services, params.shop, params.id);
      const closed = await closeByHand(services, found, body.resolution, actorName(request), body.note);
      return renderCase(await docketOf(services, closed), services.publicUrl());
    },
  );

  await caseRunRoutes(app, services);
};
