// Only types, since the package exports them: they bring none of Postgres or Redis into an app.

/** A sealed value that one caller in the whole fleet has to itself, for as long as it keeps writing. */
export interface Note<T> {
  /** As it was when it was taken. */
  readonly value: T | undefined;
  /** Also renews the lease. Answers false, having written nothing, if another caller has taken the note since. */
  write(value: T): Promise<boolean>;
  /** Hands it on. Without a value, it is deleted. */
  leave(value: T | undefined, keepMs?: number): Promise<void>;
}

export interface NoteTerms {
  /** How long to wait for whoever has it. */
  waitMs: number;
  /** How long a caller that has gone quiet keeps it. */
  leaseMs: number;
  /** How long it lasts after its last write. */
  keepMs: number;
}

export interface CacheTerms {
  keepMs: number;
  /** The longest that loading can take, and so how long another process waits for it. */
  loadMs: number;
  /** What is kept has proved wrong. */
  refresh?: boolean;
}

/** What an adapter shares with its copies in other processes. Its keys are its own. */
export interface Facilities {
  /** Kept in Postgres. Answers undefined if someone else had it for the whole wait. */
  takeNote<T>(key: string, terms: NoteTerms): Promise<Note<T> | undefined>;
  /** Callers who ask at once share one `load`, which must answer JSON. What it throws is not kept. */
  cached<T>(key: string, terms: CacheTerms, load: () => Promise<T>): Promise<T>;
  /** Counts one call against a budget, and answers whether it may be made. */
  affords(budget: string, perMinute: number): Promise<boolean>;
}
