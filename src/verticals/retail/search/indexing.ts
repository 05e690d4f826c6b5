import { setImmediate } from 'node:timers/promises';
import type { Transaction } from '../../../platform/database/database.ts';
import { Prisma } from '../../../platform/database/generated/client.ts';
import { variantsOf } from './family.ts';
import { inTitle, isSpellable, wordsOf } from './words.ts';

const FETCH = 'FETCH 500 FROM families';
const MAX_TEXT_CHARS = 50_000;
/** A tsvector holds a megabyte. */
const MAX_WORDS = 6000;
const MAX_REMEMBERED_WORDS = 200_000;

/** Without variants on sale, it has only its id. */
interface Family {
  id: string;
  titles: string | null;
  details: string | null;
  title_chars: number;
  min_price_minor: number;
  max_price_minor: number;
}

const familiesIn = (shopId: string, ids: Prisma.Sql) => Prisma.sql`
  SELECT id, left(titles, ${MAX_TEXT_CHARS}::int) AS titles,
    left(concat_ws(' ', gtins, details), ${MAX_TEXT_CHARS}::int) AS details, title_chars, min_price_minor, max_price_minor
  FROM (SELECT DISTINCT id COLLATE "C" FROM (${ids}) AS ids (id) ORDER BY 1) f, LATERAL (
    SELECT string_agg(concat_ws(' ', title, brand, jsonb_path_query_array(options, '$[*].value')), ' ') AS titles,
      string_agg(gtin, ' ') AS gtins, string_agg(DISTINCT concat_ws(' ', category, description) COLLATE "C", ' ') AS details,
      min(length(title)) AS title_chars,
      min(least(price_minor, sale_price_minor))::float8 AS min_price_minor, max(price_minor)::float8 AS max_price_minor
    FROM (${variantsOf(shopId, Prisma.sql`f.id`)}) variants) texts`;

/** Turns families into entries, and notes the words that it has not met before. */
class Batcher {
  readonly #met = new Set<string>();

  batchOf(families: Family[]): { entries: string; words: string } {
    if (this.#met.size > MAX_REMEMBERED_WORDS) this.#met.clear();
    const fresh: string[] = [];
    const meet = (word: string) => {
      if (this.#met.has(word) || !isSpellable(word)) return;
      this.#met.add(word);
      fresh.push(word);
    };
    const entries = families.map(({ titles, details, ...entry }) => {
      if (titles === null) return entry;
      const named = wordsOf(titles);
      const words: string[] = [];
      const add = (word: string, indexed: string) => {
        meet(word);
        if (words.length < MAX_WORDS) words.push(indexed);
      };
      for (const word of named) add(word, inTitle(word));
      for (const word of wordsOf(details ?? '')) if (!named.has(word)) add(word, word);
      return { words: words.join(' '), ...entry };
    });
    return { entries: JSON.stringify(entries), words: fresh.join(' ') };
  }
}

const save = (shopId: string, { entries, words }: ReturnType<Batcher['batchOf']>) => Prisma.sql`
  WITH batch AS (
    SELECT * FROM json_to_recordset(${entries}::json)
      AS t (id text, words text, title_chars int, min_price_minor bigint, max_price_minor bigint)),
  gone AS (
    DELETE FROM search_entries WHERE shop_id = ${shopId} AND id = ANY (ARRAY(SELECT id FROM batch WHERE words IS NULL))),
  learnt AS (
    INSERT INTO search_words (shop_id, id) SELECT ${shopId}, string_to_table(${words}, ' ') ON CONFLICT DO NOTHING)
  INSERT INTO search_entries AS e (shop_id, id, words, title_chars, min_price_minor, max_price_minor)
  SELECT ${shopId}, id, array_to_tsvector(string_to_array(words, ' ')), title_chars, min_price_minor, max_price_minor
  FROM batch WHERE words IS NOT NULL
  ON CONFLICT (shop_id, id) DO UPDATE SET (words, title_chars, min_price_minor, max_price_minor) =
    (excluded.words, excluded.title_chars, excluded.min_price_minor, excluded.max_price_minor)
  WHERE e IS DISTINCT FROM excluded`;

/** Moves new words into the index proper. Until then, every search reads through them. */
export const tidyIndex = (tx: Transaction) => tx.$executeRaw`SELECT gin_clean_pending_list('search_entries_words_idx')`;

/** Brings search up to date for a query of family ids. Call it in the turn that changed their products. */
export async function reindex(
  tx: Transaction,
  shopId: string,
  ids: Prisma.Sql,
  onIndexed?: (families: number) => void,
): Promise<void> {
  // The index takes new words far faster in large sorted runs than one entry at a time.
  await tx.$executeRaw`SET LOCAL gin_pending_list_limit = '32MB'`;
  await tx.$executeRaw`DECLARE families NO SCROLL CURSOR FOR ${familiesIn(shopId, ids)}`;
  const batcher = new Batcher();
  let indexed = 0;
  const fetch = () => tx.$queryRawUnsafe<Family[]>(FETCH);
  // Postgres writes one batch while the words of the next are found.
  let saving: Promise<unknown> | undefined;
  for (let families = await fetch(); families.length > 0;) {
    const [batch] = await Promise.all([setImmediate().then(() => batcher.batchOf(families)), saving]);
    indexed += families.length;
    onIndexed?.(indexed);
    families = await fetch();
    saving = tx.$executeRaw(save(shopId, batch));
  }
  await saving;
  await tx.$executeRaw`CLOSE families`;
  await tidyIndex(tx);
}
