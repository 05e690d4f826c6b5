/** How far an import has come. Each phase counts in units of its own; a total of 0 is not known. */
export interface Progress {
  phase: 'reading' | 'search';
  done: number;
  total: number;
}

/** Called often. It may throw, to abandon the import. */
export type Watcher = (progress: Progress) => void;
