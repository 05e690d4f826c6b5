import type { ServerResponse } from 'node:http';
import { Refusal } from '../../core/refusal.ts';
import type { Config } from '../../platform/config.ts';
import { refuseConnection } from './errors.ts';

/** A body is held whole until it is answered. Large ones may take only half of this, so that small ones still get in. */
export const MAX_HELD_BYTES = 128 * 2 ** 20;
const LARGE_BODY_BYTES = 64 * 1024;

export const overloaded = (): Refusal =>
  new Refusal('unavailable', 'overloaded', 'The server is too busy, and did nothing. Send the same request again.');

/** One request under way. */
export interface Place {
  /** Let go of on leaving. V8 keeps a busy Set's old tables until a full collection, and with them all that they reach. */
  response: ServerResponse | undefined;
  heldBytes: number;
  /** When all of its body must have arrived. */
  dueAtMs: number;
}

/** The requests under way, and the memory that their bodies hold. */
export class Traffic {
  readonly #places = new Set<Place>();
  #heldBytes = 0;
  readonly #limits: Pick<Config, 'maxRequests' | 'slowClientMs'>;

  constructor(limits: Pick<Config, 'maxRequests' | 'slowClientMs'>) {
    this.#limits = limits;
  }

  get count(): number {
    return this.#places.size;
  }

  /** Answers undefined if there is no room. An upload has only the listener's own time limit. */
  enter(response: ServerResponse, bodyBytes: number, isUpload: boolean): Place | undefined {
    if (this.count >= this.#limits.maxRequests || !this.#fits(bodyBytes, bodyBytes)) return undefined;
    const dueAtMs = isUpload ? Infinity : Date.now() + this.#limits.slowClientMs;
    const place = { response, heldBytes: bodyBytes, dueAtMs };
    this.#places.add(place);
    this.#heldBytes += bodyBytes;
    response.on('close', () => this.#leave(place));
    return place;
  }

  /** For what a request turns out to hold beyond the length that it declared. */
  hold(place: Place | undefined, bytes: number): void {
    if (!place?.response || !this.#fits(bytes, place.heldBytes + bytes)) throw overloaded();
    place.heldBytes += bytes;
    this.#heldBytes += bytes;
  }

  /** Takes back the places of clients that have gone, that do not send their body, or that do not read their answer. */
  sweep(): void {
    const { slowClientMs } = this.#limits;
    for (const place of this.#places) {
      const { socket, complete } = place.response?.req ?? {};
      // Node never closes a pipelined response whose connection ended before its turn.
      if (!socket || socket.destroyed) this.#leave(place);
      else if (!complete && Date.now() > place.dueAtMs) refuseConnection({ code: 'ERR_HTTP_REQUEST_TIMEOUT' }, socket);
      // Node ends an idle socket, and only it can see that a long write is still moving.
      else if (socket.writableLength > 0 !== (socket.timeout === slowClientMs))
        socket.setTimeout(socket.writableLength > 0 ? slowClientMs : 0);
    }
  }

  #fits(moreBytes: number, bodyBytes: number): boolean {
    const ceiling = bodyBytes > LARGE_BODY_BYTES ? MAX_HELD_BYTES / 2 : MAX_HELD_BYTES;
    return this.#heldBytes + moreBytes <= ceiling;
  }

  #leave(place: Place): void {
    if (this.#places.delete(place)) this.#heldBytes -= place.heldBytes;
    place.response = undefined;
  }
}
