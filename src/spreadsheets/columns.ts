import { clean, excerpt } from './text.ts';
import { UnreadableFile } from './unreadable-file.ts';

const MAX_UNREAD_LISTED = 200;

export const toColumnKey = (name: string): string => name.toLowerCase().replace(/^g:|[^\p{L}\p{N}]/gu, '');

/** A table's header. Names match whatever their case, spacing and punctuation. */
export class Columns {
  /** As written, up to the last column that has a name. */
  readonly names: readonly string[];
  /** The names by which the columns are looked up. They differ from `names` after `rename`. */
  readonly aliases: readonly string[];
  readonly #keys: readonly string[];
  readonly #indexes = new Map<string, number>();

  constructor(header: readonly string[], aliases?: readonly string[]) {
    const names = header.map(clean);
    this.names = names.slice(0, names.findLastIndex(Boolean) + 1);
    this.aliases = aliases ?? this.names;
    this.#keys = this.aliases.map(toColumnKey);
  }

  rename(getAlias: (name: string) => string): Columns {
    return new Columns(this.names, this.aliases.map(getAlias));
  }

  hasAny(...names: readonly string[]): boolean {
    return names.some((name) => this.#keys.includes(toColumnKey(name)));
  }

  hasAll(...names: readonly string[]): boolean {
    return names.every((name) => this.hasAny(name));
  }

  /** -1 when there is no such column. A repeated name matters only when it is one that we read. */
  indexOf(name: string): number {
    const known = this.#indexes.get(name);
    if (known !== undefined) return known;
    const index = this.#keys.indexOf(toColumnKey(name));
    if (index !== this.#keys.lastIndexOf(toColumnKey(name))) {
      throw new UnreadableFile(`The header has two columns named "${excerpt(name)}". Remove or rename one.`);
    }
    this.#indexes.set(name, index);
    return index;
  }

  /** The names, as written, of the columns that were never looked up and are not among `knownNames`. */
  listUnread(knownNames: readonly string[]): string[] {
    const usedKeys = new Set([...knownNames, ...this.#indexes.keys()].map(toColumnKey));
    const unread = this.names.filter((name, index) => name && !usedKeys.has(this.#keys[index] ?? ''));
    return unread.slice(0, MAX_UNREAD_LISTED).map(excerpt);
  }
}
