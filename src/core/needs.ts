/** A claim on something scarce: so many units of a counter. */
export interface Need {
  counterId: string;
  quantity: number;
  /**
   * The most that may be in use once these are taken. With it, the counter is made on first use, and whoever names
   * the limit has checked that there is room. Without it, the counter has a capacity of its own.
   */
  limit?: number;
}

function tighter(a?: number, b?: number): number | undefined {
  return a === undefined || b === undefined ? (a ?? b) : Math.min(a, b);
}

/** One need for each counter. */
export function mergeNeeds(needs: readonly Need[]): Need[] {
  const merged = new Map<string, Need>();
  for (const need of needs) {
    const { counterId, quantity, limit } = need;
    const known = merged.get(counterId);
    const both = known && { counterId, quantity: known.quantity + quantity, limit: tighter(known.limit, limit) };
    merged.set(counterId, both ?? need);
  }
  return [...merged.values()];
}

export const quantityOf = (needs: readonly Need[], counterId: string): number =>
  needs.find((need) => need.counterId === counterId)?.quantity ?? 0;

/** What the needs take over and above the others. Both must be merged. */
export function beyond(needs: Need[], others: readonly Need[] = []): Need[] {
  if (others.length === 0) return needs;
  return needs
    .map((need) => ({ ...need, quantity: need.quantity - quantityOf(others, need.counterId) }))
    .filter(({ quantity }) => quantity > 0);
}

/** How the id of a counter begins whose units are money. */
export const BUDGET = 'budget:';
