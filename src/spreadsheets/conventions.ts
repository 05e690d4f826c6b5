export type DecimalMark = '.' | ',';
export type DateOrder = 'day_first' | 'month_first';

/**
 * How one file writes numbers and dates, as its unambiguous cells show. A first pass collects that evidence. If it met
 * ambiguous cells, `settle` is called, and a second pass reads those by the evidence, unless it is contradictory.
 */
export class Conventions {
  /** How many cells could not be read without a convention. */
  ambiguousCellCount = 0;
  readonly #decimalMarks = new Set<DecimalMark>();
  readonly #dateOrders = new Set<DateOrder>();
  #isSettled = false;

  recordDecimalMark(mark: DecimalMark): void {
    this.#decimalMarks.add(mark);
  }

  recordDateOrder(order: DateOrder): void {
    this.#dateOrders.add(order);
  }

  settle(): void {
    this.#isSettled = true;
  }

  resolveDecimalMark(): DecimalMark | undefined {
    return this.#resolve(this.#decimalMarks);
  }

  resolveDateOrder(): DateOrder | undefined {
    return this.#resolve(this.#dateOrders);
  }

  #resolve<T>(evidence: Set<T>): T | undefined {
    if (this.#isSettled && evidence.size === 1) return [...evidence][0];
    this.ambiguousCellCount++;
    return undefined;
  }
}
