import { setTimeout as sleep } from 'node:timers/promises';
import { Agent } from '../../../support/agent.ts';
import { admin } from '../../../support/shop.ts';
import { checkoutIn } from './doors.ts';

const PAUSES_MS = [100, 300, 600, 1000];
const PASSING = /unavailable|unknown$|in_flight|in_progress|too_many_changes|overloaded|cut_off/;

/** Thrown to end an errand that cannot go on, as when the shopper has run out of patience. */
export class WalksAway extends Error {}

/** One client, who retries under the same key, and writes down all that they are told. */
export class Shopper {
  /** While set, requests go to this server if it is up. */
  server;
  /** The conversation that a budget is counted for. */
  conversation;
  readonly world;
  readonly dice;
  readonly shop;
  readonly door;
  agent;

  constructor(world, dice, shop, door, agent = shop.agent) {
    this.world = world;
    this.dice = dice;
    this.shop = shop;
    this.door = door;
    this.agent = agent;
  }

  /** The same person, in another window. */
  twin(name, fields) {
    const { world, dice, shop, door, agent, server, conversation } = this;
    return Object.assign(new Shopper(world, dice.for(name), shop, door, agent), { server, conversation }, fields);
  }

  /** Sends until the answer is final. `request` is given a server and a key, and answers an object with any `code`. */
  async persist(request) {
    const { world } = this;
    const key = this.dice.letters(20);
    const dice = this.dice.for(key);
    const { keysSinceMs } = world;
    for (const pauseMs of PAUSES_MS) {
      while (!world.liveServer()) await sleep(100);
      // A key that is a day old would make a new request.
      if (world.keysSinceMs !== keysSinceMs) break;
      const answer = await request(world.liveServer(this.server ?? dice.pick(world.servers)), key).catch((error) => {
        if (error instanceof TypeError && error.cause) return { code: 'cut_off' };
        throw error;
      });
      if (answer.code) world.tally.count('refusals', answer.code);
      if (answer.code === 'internal_error')
        world.complaints.push(['no 500', `${this.dice.name}: ${JSON.stringify(answer.body)}`]);
      if (!PASSING.test(answer.code)) return answer;
      await sleep(pauseMs);
    }
    throw new WalksAway();
  }

  /** Answers `{ body, code, checkout }`. Now and then the request is sent twice at once. */
  attempt(tool, input) {
    const twice = !this.server && this.dice.percent(3);
    return this.persist(async (server, key) => {
      const other = twice && this.world.servers.find((each) => each !== server && each.up);
      if (other) this.world.meanwhile(this.#send(other, tool, input, key).catch(() => {}));
      return this.#send(server, tool, input, key);
    });
  }

  /** The checkout, or else the body, of a call without which the errand cannot go on. */
  async use(tool, input) {
    const { code, checkout, body } = await this.attempt(tool, input);
    if (code) throw new WalksAway();
    return checkout ?? body;
  }

  /** A call by the shop's staff. */
  admin(method, path, body) {
    return this.persist(async (server, key) => {
      const answer = await admin(server, method, `/shops/${this.shop.id}${path}`, body, { 'idempotency-key': key });
      return { ...answer, code: answer.status < 400 ? undefined : answer.body.code };
    });
  }

  /** What has been said of a session, and what the shopper has agreed to. */
  notesOn(id) {
    const { told } = this.world;
    if (!told.has(id))
      told.set(id, { id, agreed: new Set(), ends: new Set(), orderIds: new Set(), refunds: [], askedBackMinor: 0 });
    return told.get(id);
  }

  agreeTo({ id, total }) {
    this.notesOn(id).agreed.add(total);
  }

  /** An ACP client's way of writing, in this door's version. */
  get speaker() {
    return new Agent(undefined, this.agent.key, this.door.version);
  }

  async #send(server, tool, input, key) {
    const options = { key, 'agent-session-id': this.conversation };
    const answer = await this.door.call(this.speaker.through(server), tool, input, options);
    const checkout = answer.code ? undefined : checkoutIn(answer.body);
    if (checkout) this.#hear(tool, checkout);
    return { ...answer, checkout };
  }

  #hear(tool, { id, status, orderId }) {
    const { told, tally } = this.world;
    if (!told.has(id))
      tally.count('totals', tool.startsWith('create') ? 'checkouts' : 'quotes for changes and cancellations');
    const notes = this.notesOn(id);
    if (status === 'completed' || status === 'canceled') notes.ends.add(status);
    if (orderId) notes.orderIds.add(orderId);
    if (orderId && tool.startsWith('complete')) tally.count('doors', this.door.name);
  }
}

/** Runs an errand to its end, or until its shopper gives up. */
export const patiently = (errand) =>
  errand.catch((error) => {
    if (!(error instanceof WalksAway)) throw error;
  });
