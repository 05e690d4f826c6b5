/** Work that has begun and not yet ended, by name. Callers who ask meanwhile share its outcome, and nothing is kept. */
export class UnderWay<T> {
  readonly #work = new Map<string, Promise<T>>();

  join(name: string, begin: () => Promise<T>): Promise<T> {
    const work = this.#work.get(name) ?? begin().finally(() => this.#work.delete(name));
    this.#work.set(name, work);
    return work;
  }
}
