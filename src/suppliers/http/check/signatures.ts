import { randomBytes } from 'node:crypto';
import { newId } from '../../../platform/ids.ts';
import { MINUTE_MS } from '../../../platform/time.ts';
import type { CallName } from '../contract.ts';
import { readReply, signed } from '../endpoint.ts';
import { type Check, insist, type Trial } from './trial.ts';

type Forge = (secret: string, body: string) => Record<string, string>;

const VERIFY = 'Verify every request with a Standard Webhooks library before anything else, and answer 401.';
const WINDOW = 'Answer 401 when webhook-timestamp is more than five minutes off.';

const FORGERIES: [what: string, advice: string, forge: Forge][] = [
  ['no signature', VERIFY, () => ({})],
  ['a signature made with another secret', VERIFY, (_, body) => signed(randomBytes(32).toString('base64'), body)],
  ['the signature of another body', VERIFY, (secret) => signed(secret, '{}')],
  ['a signature ten minutes old', WINDOW, (secret, body) => signed(secret, body, Date.now() - 10 * MINUTE_MS)],
  ['a signature dated ten minutes ahead', WINDOW, (secret, body) => signed(secret, body, Date.now() + 10 * MINUTE_MS)],
];

/** For each optional call, a request that changes nothing that matters. */
export function harmless(trial: Trial): [CallName, string][] {
  const { endpoint } = trial;
  return [
    ['quote', endpoint.bodyOf('quote', trial.basket())],
    ['hold', endpoint.bodyOf('hold', { checkout_id: newId('check'), items: [], seconds: 0 })],
    ['lookup', endpoint.bodyOf('lookup', { reference: newId('check') })],
    ['cancel', endpoint.bodyOf('cancel', { reference: newId('check') })],
  ];
}

const implemented = (trial: Trial) => harmless(trial).filter(([name]) => trial.calls.has(name));

async function forgeAll({ endpoint }: Trial, name: CallName, body: string): Promise<void> {
  for (const [what, advice, forge] of FORGERIES) {
    const reply = await endpoint.post(body, forge(endpoint.connection.secret, body));
    const got = reply instanceof Error ? `no reply (${reply.message})` : reply.status;
    insist(got === 401 || got === 403, `A ${name} with ${what} got ${got}. ${advice}`);
  }
}

/** The same JSON, as no encoder would write it. */
const respaced = (body: string): string => `{ \n${body.slice(1)}`;

export const SIGNATURE_CHECKS: Check[] = [
  {
    claim: 'Missing, wrong and stale signatures are refused',
    needs: [],
    async run(trial) {
      for (const [name, body] of implemented(trial)) await forgeAll(trial, name, body);
      return trial.calls.size > 1 ? undefined : 'it has only commit';
    },
  },
  {
    claim: 'The signature is verified on the raw bytes',
    needs: [],
    async run(trial) {
      const [name = 'lookup', body = trial.endpoint.bodyOf('lookup', { reference: newId('check') })] =
        implemented(trial)[0] ?? [];
      insist(
        readReply(name, await trial.endpoint.post(respaced(body))).status !== 'not_sent',
        'A good signature was refused once the JSON had spaces in it. Verify the bytes that came, before parsing them.',
      );
    },
  },
];

export const FORGED_COMMIT: Check = {
  claim: 'A commit with a missing, wrong or stale signature makes no order',
  needs: [],
  orders: true,
  async run(trial) {
    const commit = await trial.newCommit();
    trial.track(commit.reference);
    await forgeAll(trial, 'commit', trial.endpoint.bodyOf('commit', commit));
    const acted = trial.calls.has('lookup') && (await trial.lookup(commit.reference)).status !== 'not_found';
    insist(!acted, 'It answered 401 and acted on the commit all the same. Stop once the signature has failed.');
    trial.outstanding.delete(commit.reference);
  },
};
