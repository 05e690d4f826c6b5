const MAX_WORD_CHARS = 40;

/** Letters that have no decomposition, as people type them on a keyboard without them. */
const PLAIN: Record<string, string> = { ß: 'ss', æ: 'ae', œ: 'oe', ø: 'o', ł: 'l', đ: 'd', ð: 'd', þ: 'th', ı: 'i' };
const ACCENT_OR_SPECIAL = /[\u0300-\u036f'’ßæœøłđðþı]/g;
const ASCII = /^[ -~\s]*$/;
/** Chinese and Japanese put no spaces between words, so each of their characters counts as one. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]\p{M}*/gu;

/** The distinct words of a text, in lower case and without accents. Products and queries both go through this. */
export function wordsOf(text: string): Set<string> {
  const words = ASCII.test(text)
    ? text
        .toLowerCase()
        .replaceAll("'", '')
        .match(/[a-z\d]+/g)
    : text
        .replace(/[™®©]/g, ' ')
        .normalize('NFKD')
        .toLowerCase()
        .replace(ACCENT_OR_SPECIAL, (character) => PLAIN[character] ?? '')
        .replace(UNSPACED, ' $& ')
        .match(/[\p{L}\p{N}][\p{L}\p{N}\p{M}]*/gu);
  return new Set(
    words?.map((word) => (word.length > MAX_WORD_CHARS ? word.slice(0, MAX_WORD_CHARS).toWellFormed() : word)),
  );
}

/** Sizes, models and barcodes are found only as written: one digit off is another thing, and not a typo. */
export const isSpellable = (word: string): boolean => word.length > 2 && !/\d/.test(word);

/** A word of a title is indexed under a mark, so that the index alone can find the best matches first. */
export const inTitle = (word: string): string => `^${word}`;
