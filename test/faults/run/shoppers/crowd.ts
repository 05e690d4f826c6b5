import { setTimeout as sleep } from 'node:timers/promises';
import { missingTrouble, trouble } from '../mischief/replies.ts';
import { PROVIDERS } from '../world/providers.ts';
import { DOORS } from './doors.ts';
import { GOODS_ERRANDS } from './goods.ts';
import { OVERSTEPPING_ERRANDS } from './overstepping.ts';
import { patiently, Shopper } from './shopper.ts';
import { STAFF_ERRANDS } from './staff.ts';
import { TRAVEL_ERRANDS } from './travel.ts';

/** Each has the kind of `shop` that it goes to, a `weight`, the `doors` that it may use, and what it does: `run`. */
const ERRANDS = { ...GOODS_ERRANDS, ...STAFF_ERRANDS, ...TRAVEL_ERRANDS, ...OVERSTEPPING_ERRANDS };

const DECK = Object.entries(ERRANDS).flatMap(([name, { weight }]) => Array(weight).fill(name));

const AT_ONCE = 64;
/** What is missing is mostly dear, and on a slow machine a full crowd of it would only time out. */
const EXTRA_AT_ONCE = 16;
const MAX_EXTRA_ERRANDS = 1000;

/** The shoppers. An errand's choices follow from the seed and its number. */
export class Crowd {
  #started = 0;
  #busy = new Set();
  readonly world;
  readonly dice;

  constructor(world, dice) {
    this.world = world;
    this.dice = dice;
    world.tally.require('errands', Object.keys(ERRANDS));
    world.tally.require('doors', [...DOORS.map(({ name }) => name), ...PROVIDERS.map((name) => `a ${name} link`)]);
  }

  /** Starts errands until so many checkouts have been opened in all. */
  async shopUntil(checkouts) {
    const { tally } = this.world;
    for (let started = 0; tally.of('totals', 'checkouts') < checkouts; started++) {
      if (started > 100 * checkouts) throw new Error('Checkouts are no longer being opened');
      await this.#roomAmong(AT_ONCE);
      this.#start((dice) => dice.pick(DECK));
      // Or a whole share would be sent off before its first answer was counted.
      if (started % 4 === 3) await sleep(2);
    }
  }

  /** Goes on until everything that is required has happened, since a short run may not get to it by chance. */
  async makeUp() {
    const { world } = this;
    const supplied = Object.keys(ERRANDS).filter((name) => world.market[ERRANDS[name].shop].supplier);
    for (let extra = 0; extra < MAX_EXTRA_ERRANDS; extra++) {
      await this.#roomAmong(EXTRA_AT_ONCE);
      const wanted = [
        ...world.tally.missing('errands'),
        ...(world.tally.missing('doors').length > 0 ? ['buy goods at either server', 'pay by link'] : []),
        ...(missingTrouble(world) ? ['buy goods at either server', ...supplied] : []),
      ];
      if (wanted.length === 0) return;
      this.#start((dice) => dice.pick(wanted), missingTrouble(world));
      await sleep(30);
    }
  }

  async #roomAmong(most) {
    while (this.#busy.size >= most) await Promise.race(this.#busy);
  }

  #start(choose, troubled = false) {
    const { world } = this;
    const dice = this.dice.for(this.#started++);
    const name = choose(dice);
    const { shop, doors = DOORS, run } = ERRANDS[name];
    const shopper = new Shopper(world, dice, world.market[shop], dice.pick(doors));
    trouble(world, dice.for('trouble'), shopper.shop, troubled);
    const errand = world.meanwhile(patiently(run(shopper).then(() => world.tally.count('errands', name))));
    this.#busy.add(errand);
    errand.then(() => this.#busy.delete(errand));
  }
}
