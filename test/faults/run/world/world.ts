import { startBackendSimulator } from '../../../../src/sandbox/backend/simulator.ts';
import { startDuffelSimulator } from '../../../../src/sandbox/duffel/simulator.ts';
import { startPssSimulator } from '../../../../src/sandbox/pss/simulator.ts';
import { startStripeSimulator } from '../../../../src/sandbox/stripe/simulator.ts';
import { advanceClock } from '../../../support/shop.ts';
import { Tally } from '../tally.ts';
import { GATEWAYS } from './providers.ts';
import { newServer } from './servers.ts';
import { newPostgres, newRedis } from './stores.ts';

/** Two servers, their Postgres and Redis, the simulators, and all that the run has seen. */
export class World {
  servers = [];
  simulators = {};
  /** The server that mischief is aimed at. */
  victim;
  shops = [];
  /** The shops that the crowd goes to, by kind. */
  market;
  tally = new Tally();
  /** What clients have been told, by session. */
  told = new Map();
  /** Wrongs that a client saw for itself, as `[promise, what]`. */
  complaints = [];
  aheadMs = 0;
  /** The servers' time when they came back from being away for a day. No idempotency key is older. */
  keysSinceMs = 0;
  #underWay = new Set();
  #failure;
  readonly scratch;
  readonly cli;

  constructor(scratch, cli) {
    this.scratch = scratch;
    this.cli = cli;
  }

  async start() {
    this.postgres = await newPostgres(this.scratch);
    this.redis = await newRedis(this.scratch);
    await this.postgres.start();
    await this.redis.start();
    this.simulators = {
      stripe: await startStripeSimulator(),
      backend: await startBackendSimulator(this.nowMs),
      duffel: await startDuffelSimulator(this.nowMs),
      pss: await startPssSimulator(this.nowMs),
    };
    for (const name of GATEWAYS)
      this.simulators[name] = await (await import(`../../../payments/${name}/rig.ts`)).startRig();
    this.servers = [await newServer(this), await newServer(this)];
    await this.revive();
  }

  /** Ends the programs. The simulators end with this process. */
  async stop() {
    await Promise.all([...this.servers, this.redis, this.postgres].map((each) => each?.stop()));
  }

  nowMs = () => Date.now() + this.aheadMs;

  async advance(seconds) {
    await advanceClock(this.bystander(), seconds);
    this.aheadMs += seconds * 1000;
  }

  liveServer(preferred) {
    return preferred?.up ? preferred : this.servers.find(({ up }) => up);
  }

  bystander() {
    return this.servers.find((server) => server !== this.victim);
  }

  async kill(servers) {
    await Promise.all(servers.map((server) => server.kill()));
    this.tally.count('totals', 'kills', servers.length);
  }

  async revive() {
    const starts = await Promise.allSettled(this.servers.map((server) => server.revive()));
    for (const { reason } of starts) if (reason) throw reason;
  }

  /** For work that nobody waits for until `quiet`. */
  meanwhile(work) {
    const task = work
      .catch((error) => {
        this.#failure ??= error;
      })
      .finally(() => this.#underWay.delete(task));
    this.#underWay.add(task);
    return task;
  }

  async quiet() {
    while (this.#underWay.size > 0) await Promise.all(this.#underWay);
    if (this.#failure) throw this.#failure;
  }
}
