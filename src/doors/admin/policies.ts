import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { warningsAbout } from '../../authority/policy-warnings.ts';
import { OUTCOMES, replay } from '../../checkout/policy/replaying.ts';
import { transactOnce } from '../../platform/idempotency.ts';
import { isoTime } from '../../platform/time.ts';
import { complain } from '../../shops/fields.ts';
import {
  computePolicyEtag,
  listPolicies,
  lockPolicy,
  type Named,
  namedPolicy,
  policyId,
  promote,
  putOnTrial,
  readPolicyEtag,
  rollBack,
  type Standing,
  saveVersion,
  standingOf,
  versionsOf,
} from '../../shops/policy-releases.ts';
import type { App, Door, Services } from '../door.ts';
import { listOf, pageQuery, renderPage } from '../http/paging.ts';
import { preconditionHeaders, readPrecondition, setEtag } from './etags.ts';
import { described, inShop, originOf, SHOP, unwrap } from './route.ts';

const POLICY = `${SHOP}/policies/:id`;
const VERSIONS_SHOWN = 50;

const onePolicy = inShop.extend({ id: policyId });
const version = z.int().min(1).max(1_000_000);
const trial = z.array(z.string().max(100)).min(1).max(1000).describe('Ids of the keys and grants that get it first.');

const newVersion = namedPolicy
  .extend({ draft: z.boolean().default(false).describe('Save it, and bind nobody yet.'), trial: trial.optional() })
  .superRefine(({ draft, trial }, context) => {
    if (draft && trial) complain(context, ['draft'], 'cannot be given with trial');
  });

const policyBody = z
  .object({
    id: z.string(),
    live_version: z.int().nullable(),
    trial: z.object({ version: z.int(), credentials: z.array(z.string()) }).nullable(),
  })
  .meta({ id: 'Policy' });

const releaseBody = policyBody.extend({
  version: z.int().nullable().describe('The one that this call saved or put in force.'),
  warnings: z.array(z.string()),
});

const historyBody = policyBody.extend({
  versions: z.array(z.object({ version: z.int(), created_at: z.iso.datetime(), document: z.looseObject({}) })),
});

const replayQuery = z.object({
  version: z.coerce.number().pipe(version).optional().describe('The default is the newest.'),
  days: z.coerce.number().int().min(1).max(90).default(30),
  limit: z.coerce.number().int().min(1).max(1000).default(200).describe('How many sessions, newest first.'),
});

const replayBody = z.object({
  version: z.int(),
  replayed: z.int(),
  differences: z.array(
    z.object({
      checkout_session_id: z.string(),
      credential: z.string(),
      at: z.iso.datetime(),
      total: z.int(),
      currency: z.string(),
      was: z.enum(OUTCOMES),
      would_be: z.enum(OUTCOMES),
      reasons: z.array(z.looseObject({ code: z.string(), message: z.string() })),
    }),
  ),
});

const namedBy = ({ shop, id }: z.output<typeof onePolicy>): Named => ({ shopId: shop, id });

const renderPolicy = ({ id, liveVersion, trialVersion, trialCredentials }: Standing): z.input<typeof policyBody> => ({
  id,
  live_version: liveVersion,
  trial: trialVersion === null ? null : { version: trialVersion, credentials: trialCredentials },
});

type Tx = Parameters<typeof rollBack>[0];

function releaseRoutes(app: App, services: Services): void {
  /** `write` answers a version's number where that is not the one that it leaves on trial, or else live. */
  async function release(
    request: FastifyRequest,
    reply: FastifyReply,
    operation: string,
    write: (tx: Tx, named: Named) => Promise<unknown>,
  ) {
    const named = namedBy(request.params as z.output<typeof onePolicy>);
    const answer = await transactOnce(services, named.shopId, originOf(services, request, operation), async (tx) => {
      await lockPolicy(tx, named, readPrecondition(request));
      const saved = await write(tx, named);
      const standing = await standingOf(tx, named);
      const version = typeof saved === 'number' ? saved : (standing.trialVersion ?? standing.liveVersion);
      return { ...renderPolicy(standing), version, etag: await readPolicyEtag(tx, named) };
    });
    const { etag, ...body } = unwrap(reply, answer);
    setEtag(reply, etag);
    const shop = await services.shops.read(named.shopId);
    return { ...body, warnings: body.version ? await warningsAbout(services, shop, named, body.version) : [] };
  }
  const options = <Body extends z.ZodType>(summary: string, body: Body, status = 200) =>
    described(summary, { params: onePolicy, headers: preconditionHeaders, body }, releaseBody, status);

  app.post(
    `${POLICY}/versions`,
    options('Save a version. It is live at once, unless it is a draft or for a trial', newVersion, 201),
    (request, reply) =>
      release(request, reply.code(201), 'save_policy', async (tx, named) => {
        const { draft, trial, ...document } = request.body;
        const version = await saveVersion(services, tx, named, document);
        if (trial) await putOnTrial(tx, named, trial, version);
        else if (!draft) await promote(tx, named, version);
        return version;
      }),
  );

  const chosen = z.strictObject({ version: version.optional() });
  app.post(
    `${POLICY}/trial`,
    options('Give a version, by default the newest, to some credentials first', chosen.extend({ trial })),
    (request, reply) =>
      release(request, reply, 'try_policy', (tx, named) =>
        putOnTrial(tx, named, request.body.trial, request.body.version),
      ),
  );

  app.post(
    `${POLICY}/promote`,
    options('Make a version live: by default the one on trial, or else the newest', chosen),
    (request, reply) =>
      release(request, reply, 'promote_policy', (tx, named) => promote(tx, named, request.body.version)),
  );

  app.post(
    `${POLICY}/rollback`,
    options('End the trial, or else bring back the version that was live before', z.strictObject({})),
    (request, reply) => release(request, reply, 'roll_back_policy', rollBack),
  );
}

export const policyRoutes: Door = async (app, services) => {
  releaseRoutes(app, services);

  app.get(
    `${SHOP}/policies`,
    described('List policies', { params: inShop, querystring: pageQuery }, listOf(policyBody)),
    async ({ params, query }) => renderPage(await listPolicies(services, params.shop, query), renderPolicy),
  );

  app.get(
    POLICY,
    described(`Read a policy, with its latest ${VERSIONS_SHOWN} versions`, { params: onePolicy }, historyBody),
    async ({ params }, reply) => {
      const standing = await standingOf(services.prisma, namedBy(params));
      const versions = await versionsOf(services.prisma, namedBy(params), VERSIONS_SHOWN);
      setEtag(reply, computePolicyEtag(standing, versions[0]?.version));
      return {
        ...renderPolicy(standing),
        versions: versions.map((saved) => ({
          version: saved.version,
          created_at: saved.createdAt.toISOString(),
          document: { ...saved.document },
        })),
      };
    },
  );

  app.get(
    `${POLICY}/replay`,
    described('Try a version against recent sessions', { params: onePolicy, querystring: replayQuery }, replayBody),
    async ({ params, query }) => {
      const { differences, ...counts } = await replay(services, namedBy(params), query);
      return {
        ...counts,
        differences: differences.map(({ session, atMs, was, wouldBe, reasons }) => ({
          checkout_session_id: session.id,
          credential: session.keyId,
          at: isoTime(atMs),
          total: session.quote.totalMinor,
          currency: session.quote.currency,
          was,
          would_be: wouldBe,
          reasons: reasons.map((reason) => ({ ...reason })),
        })),
      };
    },
  );
};
