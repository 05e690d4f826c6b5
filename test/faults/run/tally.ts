/** What has happened, and how often. A run in which something that was required never happened proves nothing. */
export class Tally {
  /** Counts by name, in groups. */
  groups = new Map();

  require(group, names) {
    for (const name of names) this.count(group, name, 0);
  }

  count(group, name, by = 1) {
    const counts = this.groups.get(group) ?? new Map();
    this.groups.set(group, counts.set(name, (counts.get(name) ?? 0) + by));
  }

  of(group, name) {
    return this.groups.get(group)?.get(name) ?? 0;
  }

  missing(group) {
    return [...this.groups.get(group)].flatMap(([name, count]) => (count === 0 ? [name] : []));
  }
}
