import { distance } from 'fastest-levenshtein';
import type { Transaction } from '../../../platform/database/database.ts';
import { isSpellable, wordsOf } from './words.ts';

const MAX_TERMS = 12;
const MAX_GUESSES = 8;
const MIN_TYPO_CHARS = 4;
const MIN_TWO_TYPO_CHARS = 7;
const MAX_NEIGHBOURS = 2000;
const LETTERS = [...'abcdefghijklmnopqrstuvwxyz'];
const FILLERS = new Set(['a', 'an', 'and', 'the', 'for', 'with', 'of', 'in', 'on', 'to', 'or', 'by']);

/** One word of a query, and the words that would satisfy it. With none, nothing in the shop comes close. */
export interface Term {
  word: string;
  forms: string[];
  /** The shop does not use the word, and the forms are guesses. */
  guessed: boolean;
}

/** The word with English singulars and plurals. Those that are no words match nothing. */
function inflections(word: string): string[] {
  if (!isSpellable(word)) return [word];
  const others = word.endsWith('s')
    ? [word.replace(/(?<!s)s$/, ''), word.replace(/(?<=[sxzo]|[cs]h)es$/, ''), word.replace(/ies$/, 'y'), `${word}es`]
    : [`${word}s`, word.replace(/(?<=[xzo]|[cs]h)$/, 'es'), word.replace(/y$/, 'ies')];
  return [...new Set([word, ...others.filter(isSpellable)])];
}

/** Every way to drop, swap, change or add one letter. */
function slipsOf(word: string): string[] {
  if (word.length < MIN_TYPO_CHARS) return [];
  const letters = [...word];
  return [...letters, ''].flatMap((letter, at) => {
    const [before, next = '', rest] = [letters.slice(0, at).join(''), letters[at + 1], letters.slice(at + 2).join('')];
    const typed = LETTERS.flatMap((other) => [other, other + letter]).map((middle) => middle + next);
    return [next, next + letter, ...typed].map((middle) => before + middle + rest);
  });
}

async function usedOf(tx: Transaction, shopId: string, words: string[]): Promise<string[]> {
  const rows = await tx.$queryRaw<{ id: string }[]>`
    SELECT id FROM search_words WHERE shop_id = ${shopId} AND id = ANY (string_to_array(${words.join(' ')}, ' '))`;
  return rows.map(({ id }) => id);
}

/** The shop's words that begin so, shortest first. */
async function startingWith(tx: Transaction, shopId: string, start: string, chars: [number, number], limit: number) {
  const [{ words }] = await tx.$queryRaw<[{ words: string[] }]>`
    SELECT ARRAY(
      SELECT id FROM search_words WHERE shop_id = ${shopId} AND id >= ${start} AND id < ${`${start}\u{10FFFF}`}
        AND length(id) BETWEEN ${chars[0]}::int AND ${chars[1]}::int
      ORDER BY length(id), id LIMIT ${limit}) AS words`;
  return words;
}

/** Words that are one slip away or that complete it, or else those that start alike and are two slips away. */
async function guessesFor(tx: Transaction, shopId: string, word: string): Promise<string[]> {
  const { length } = word;
  const close = new Set([
    ...(await usedOf(tx, shopId, slipsOf(word))),
    ...(await startingWith(tx, shopId, word, [length, 3 * length], MAX_GUESSES)),
  ]);
  if (close.size > 0 || length < MIN_TYPO_CHARS) return [...close];
  const start = [...word].slice(0, 2).join('');
  const neighbours = await startingWith(tx, shopId, start, [length - 2, length + 2], MAX_NEIGHBOURS);
  return neighbours.filter((other) => distance(word, other) <= (length < MIN_TWO_TYPO_CHARS ? 1 : 2));
}

/** Reads a query in the shop's own words. Only a word that the shop has never used is taken for a typo. */
export async function termsOf(tx: Transaction, shopId: string, query: string): Promise<Term[]> {
  const typed = [...wordsOf(query)];
  const telling = typed.filter((word) => !FILLERS.has(word));
  const words = (telling.length > 0 ? telling : typed).slice(0, MAX_TERMS);
  const used = new Set(await usedOf(tx, shopId, words.flatMap(inflections)));
  const terms: Term[] = [];
  for (const word of words) {
    const forms = inflections(word).filter((form) => used.has(form) || !isSpellable(form));
    const guessed = forms.length === 0;
    terms.push({ word, guessed, forms: guessed ? (await guessesFor(tx, shopId, word)).slice(0, MAX_GUESSES) : forms });
  }
  return terms;
}
