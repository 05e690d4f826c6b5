import { useFleet } from '../../support/fleet.ts';
import { supplierContract } from '../contract.ts';
import { useBackends } from './rig.ts';

const fleet = useFleet();
const backends = useBackends();

const TURNED_AWAY = { status: 429 };
const call = (path) => ({ method: 'POST', path });

const purchase = (calls, item, inject) => ({
  pays: true,
  write: call('commit'),
  refusal: TURNED_AWAY,
  async begin() {
    const { shop, backend, store } = await backends.openShop(fleet, { calls });
    const { id } = await shop.agent.open({ items: { [item]: 1 } });
    return {
      shop,
      sessionId: id,
      commit: (agent) => agent.complete(id),
      inject: (target, effect) => inject?.(backend, target, effect) ?? backend.faults.inject(target, effect),
      count: () => store.ledger().length,
    };
  },
});

/** A real no to a commit: the storefront sells the last units while it is on its way. */
function sellOut({ fault, store }, { path }, effect) {
  if (path !== 'commit' || effect !== TURNED_AWAY) return undefined;
  const paused = fault('commit', 'pause_before');
  paused.arrived.then(() => {
    store.catalogue.get('kettle').stock = 0;
    paused.release();
  });
  return paused;
}

supplierContract(fleet, {
  ...purchase(['quote', 'commit', 'lookup', 'cancel'], 'kettle', sellOut),
  name: 'goods are bought from a backend',
  others: [call('quote')],
  lookUps: [call('lookup')],
});

supplierContract(fleet, {
  ...purchase(['commit'], 'mug'),
  name: 'goods are bought from a backend that has only commit',
  others: [],
  lookUps: [call('commit')],
});
