import { describe, expect, test } from 'vitest';
import { onPostgres } from '../support/installation.ts';
import { waitUntil } from '../support/tillgate.ts';

/*
 * What every supplier must keep to, judged by its simulator's ledger and by Stripe's. An errand is one thing that can be
 * done with a supplier: a purchase, a change, a cancellation.
 *
 *   name      "a flight is bought"
 *   pays      Whether the buyer is charged for it.
 *   write     The call that makes it happen, as a fault's target: { method, path }.
 *   others    The supplier's other calls between `commit` and its answer.
 *   lookUps   The calls by which `find` learns what became of the write.
 *   refusal   The supplier's own no, as a fault's effect: { status, body }.
 *   begin(fleet)  Opens a shop of its own and gets as far as the quote. It answers:
 *     shop, sessionId
 *     commit(agent)           Commits the quote through that agent, and answers the response.
 *     inject(target, effect)  A fault for this shop's account alone.
 *     count()                 How many times the errand has been done at the supplier, and still stands.
 */

const STRIPE_CALLS = [/^\/v1\/payment_intents$/, /\/capture$/].map((path) => ({ method: 'POST', path, stripe: true }));

const nameOf = ({ method, path }) => `${method ?? ''} ${path}`;

async function start(fleet, errand, target) {
  const run = await errand.begin(fleet);
  const earlier = new Set(run.shop.intents().map(({ id }) => id));
  return {
    ...run,
    label: nameOf(target),
    target,
    intents: (status) => run.shop.intents().filter((each) => !earlier.has(each.id) && each.status === status).length,
    fault: (effect) => (target.stripe ? run.shop.fault(effect, target) : run.inject(target, effect)),
    // The process may be killed before it answers.
    send: () => run.commit(run.shop.agent.through(fleet.first)).catch(() => {}),
  };
}

/** One of the three ends that are allowed. Anything else fails. */
async function endOf(run, { pays }) {
  const { status } = (await run.shop.agent.get(run.sessionId)).body;
  const facts = { booked: run.count(), charged: run.intents('succeeded'), authorised: run.intents('requires_capture') };
  const money = Number(pays);
  if (status === 'completed') {
    expect(facts, run.label).toEqual({ booked: 1, charged: money, authorised: 0 });
    return 'both';
  }
  if (status !== 'complete_in_progress') {
    expect(facts, run.label).toEqual({ booked: 0, charged: 0, authorised: 0 });
    return 'neither';
  }
  expect(await run.shop.list('cases'), run.label).toMatchObject([{ kind: 'booking_unsettled' }]);
  expect(facts, run.label).toMatchObject({ charged: 0, authorised: money });
  expect(facts.booked, run.label).toBeLessThanOrEqual(1);
  return 'case';
}

/** Moves the clock on until recovery has brought every run to an end. Answers them by call. */
function ends(fleet, errand, runs) {
  return waitUntil(async () => {
    const found = await Promise.allSettled(runs.map(async (run) => [run.label, await endOf(run, errand)]));
    const unsettled = found.find(({ status }) => status === 'rejected');
    if (!unsettled) return Object.fromEntries(found.map(({ value }) => value));
    await fleet.advance(60);
    throw unsettled.reason;
  });
}

/** Each call gets a shop of its own, and all meet their fault together, so that one kill serves them all. */
async function meet(fleet, errand, targets, effectOn) {
  const runs = await Promise.all(targets.map((target) => start(fleet, errand, target)));
  const faults = runs.map((run) => effectOn(run));
  const answers = runs.map((run) => run.send());
  // A call that the errand never makes would wait here for ever, and fail the test.
  await Promise.all(faults.map(({ arrived }) => arrived));
  const release = () => {
    for (const fault of faults) fault.release();
  };
  return { runs, answered: Promise.all(answers), release };
}

export function supplierContract(fleet, errand) {
  const own = [errand.write, ...errand.others];
  const all = errand.pays ? [...own, ...STRIPE_CALLS] : own;
  const write = nameOf(errand.write);

  async function endsAfter(targets, effectOn) {
    const { runs, answered } = await meet(fleet, errand, targets, effectOn);
    await answered;
    return ends(fleet, errand, runs);
  }

  // The embedded database has one process, so nothing would race, and nobody would take over from one that is killed.
  describe.runIf(onPostgres)(`when ${errand.name}`, { timeout: 120_000 }, () => {
    test('by ten racing requests, it is done once and paid for once', async () => {
      const run = await start(fleet, errand, errand.write);
      await Promise.all(Array.from({ length: 10 }, (_, index) => run.commit(fleet.either(run.shop.agent, index))));
      expect(await ends(fleet, errand, [run])).toEqual({ [write]: 'both' });
    });

    test('and a call is refused, no money is kept for nothing', async () => {
      expect(await endsAfter(own, (run) => run.fault(errand.refusal))).toMatchObject({ [write]: 'neither' });
    });

    test('and a call never arrives, it ends well', async () => {
      expect(Object.keys(await endsAfter(all, (run) => run.fault('drop_request')))).toHaveLength(all.length);
    });

    test('and a call is carried out but its reply is lost, it ends well', async () => {
      expect(await endsAfter(all, (run) => run.fault('drop_reply'))).toMatchObject({ [write]: 'both' });
    });

    test.each([
      ['is refused', errand.refusal],
      ['never arrives', 'drop_request'],
      ['loses its reply too', 'drop_reply'],
    ])('and the look-up after a lost reply %s, the next one finds it', async (_, effect) => {
      const found = await endsAfter(errand.lookUps, (run) => {
        run.inject(errand.write, 'drop_reply');
        run.fault(effect);
        return { arrived: Promise.resolve() };
      });
      expect(new Set(Object.values(found))).toEqual(new Set(['both']));
    });

    test('and we are killed once a call has been carried out, another process finishes it', async () => {
      const { runs, release } = await meet(fleet, errand, all, (run) => run.fault('pause_after'));
      await fleet.crash();
      release();
      expect(await ends(fleet, errand, runs)).toMatchObject({ [write]: 'both' });
    });

    test('and we are killed with a call on its way, its late arrival does no harm', async () => {
      const { runs, release } = await meet(fleet, errand, own, (run) => run.fault('pause_before'));
      await fleet.crash();
      await ends(fleet, errand, runs);
      release();
      await fleet.advance(600);
      expect(Object.keys(await ends(fleet, errand, runs))).toHaveLength(own.length);
    });
  });
}
