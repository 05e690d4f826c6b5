import { LRUCache } from 'lru-cache';
import type { Session } from '../core/session.ts';
import { hasEnded } from '../core/transitions.ts';
import { at, type Change, defineChange } from '../platform/database/change.ts';
import type { Query } from '../platform/database/reads.ts';
import type { Origin } from '../platform/idempotency.ts';
import { newId } from '../platform/ids.ts';
import type { Platform } from '../platform/platform.ts';
import { DAY_MS } from '../platform/time.ts';
import { traceText } from '../platform/trace.ts';

type EntryKind = 'session' | 'refusal' | 'result';

const insertEntry = defineChange({
  name: 'entries',
  columns: {
    key: 'text',
    session_id: 'text',
    revision: 'int',
    shop_id: 'text',
    actor: 'text',
    operation: 'text',
    request_hash: 'text',
    kind: 'text',
    state: 'text',
    trace: 'text',
    order_id: 'text',
    at_ms: 'bigint',
  },
  writes: {
    insert: `INSERT INTO journal (key, session_id, revision, shop_id, actor, operation, request_hash, kind, state, trace,
        order_id, created_at)
      SELECT key, session_id, revision, shop_id, actor, operation, request_hash, kind, state, trace, order_id, ${at('at_ms')}
      FROM entries`,
  },
});

const revisionGuard = defineChange({
  name: 'revisions',
  columns: { session_id: 'text', revision: 'int' },
  failsIf: `SELECT FROM revisions r
    WHERE (SELECT true FROM journal WHERE session_id = r.session_id AND revision = r.revision + 1)`,
});

/** Fails a commit if the session has moved on. An append needs no such guard: it collides with its rival. */
export const stillLatest = ({ id, revision }: Session): Change => revisionGuard({ session_id: id, revision });

const LATEST: Query<{ id: string; revision: number; state: string }> = {
  name: 'latest_revisions',
  text: `SELECT s.id, j.revision, j.state FROM unnest($1::text[]) AS s (id), LATERAL (
    SELECT revision, state FROM journal WHERE session_id = s.id AND revision >= 0 ORDER BY revision DESC LIMIT 1) j`,
};

const REMEMBERED_BYTES = 16 * 1024 * 1024;

/** A wrong guess splits a shared commit, which costs about as much as this many reads. */
const CHECKS_PER_SURPRISE = 20;
const MAX_CHECKS_AHEAD = 200;

/** Sessions as the rows that made them, and the answers to requests that changed none. */
export class Journal {
  readonly #open = new LRUCache<string, Session>({ maxSize: REMEMBERED_BYTES });
  /** While other processes keep moving the sessions that this one knows, it reads before it guesses. */
  #checksAhead = 0;
  readonly #platform: Platform;

  constructor(platform: Platform) {
    this.#platform = platform;
  }

  async latest(id: string, fresh: boolean): Promise<Session | undefined> {
    const known = this.#open.get(id);
    if (known && !fresh && this.#mayGuess(known)) return known;
    const row = await this.#platform.reads.byId(LATEST, id);
    if (!row) return undefined;
    if (known && !fresh && known.revision === row.revision) return known;
    if (known && known.revision < row.revision) {
      this.#checksAhead = Math.min(this.#checksAhead + CHECKS_PER_SURPRISE, MAX_CHECKS_AHEAD);
    }
    const session: Session = JSON.parse(row.state);
    this.#remember(session, row.state);
    return session;
  }

  append(origin: Origin, session: Session): Change {
    const state = JSON.stringify(session);
    const entry = this.#entry(origin, session.shopId, 'session', state, session.id, session.revision);
    entry.committed = () => this.#remember(session, state);
    return entry;
  }

  note(origin: Origin, shopId: string, kind: EntryKind, answer: unknown, sessionId?: string): Change {
    return this.#entry(origin, shopId, kind, JSON.stringify(answer), sessionId ?? null, null);
  }

  #entry(
    origin: Origin,
    shopId: string,
    kind: EntryKind,
    state: string,
    sessionId: string | null,
    revision: number | null,
  ) {
    return insertEntry({
      key: origin.idempotency?.key ?? newId('req'),
      session_id: sessionId,
      revision,
      shop_id: shopId,
      actor: origin.actor,
      operation: origin.operation,
      request_hash: origin.idempotency?.requestHash ?? null,
      kind,
      state,
      trace: origin.trace ? traceText(origin.trace, origin.idempotency?.given) : null,
      order_id: origin.orderId ?? null,
      at_ms: this.#platform.clock.nowMs(),
    });
  }

  #mayGuess({ status, updatedAtMs }: Session): boolean {
    // Retention may have deleted one that is older, and an append would bring it back.
    if (this.#platform.clock.nowMs() - updatedAtMs >= DAY_MS) return false;
    // A payment under way is nearly always this process's own.
    if (this.#checksAhead === 0 || status === 'in_progress') return true;
    this.#checksAhead--;
    return false;
  }

  #remember(session: Session, state: string): void {
    // During a rotation, a remembered session would bring back passports as the old secret sealed them.
    if (hasEnded(session.status) || this.#platform.secrets.oldMark) this.#open.delete(session.id);
    else this.#open.set(session.id, session, { size: state.length });
  }
}
