/** Control characters other than white space, and lone surrogates. Postgres refuses NUL; JSON readers, the latter. */
const UNSTORABLE = /[^\P{Cc}\t\n\r\v\f]|\p{Cs}|\uFEFF/u;
/** Node's `stripVTControlCharacters` takes quadratic time, and the letter after a stray escape. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: each code starts with one
const TERMINAL_CODE = /\x1b\[[\d;:?]*[A-Za-z]/;
const DROPPED = new RegExp(`${TERMINAL_CODE.source}|${UNSTORABLE.source}`, 'gu');
const PRINTABLE_ASCII = /^[ -~]*$/;
const EXCERPT_CHARS = 60;

export const clean = (text: string): string =>
  (PRINTABLE_ASCII.test(text) ? text : text.replace(DROPPED, '').normalize()).trim();

/** A round trip through a spreadsheet or a data frame turns 20 into 20.0. */
export const withoutZeroFraction = (text: string): string => /^(-?\d+)[.,]00?$/.exec(text)?.[1] ?? text;

export const cut = (text: string, maxChars: number): string =>
  text.length > maxChars ? clean(text.slice(0, maxChars)) : text;

/** Enough of a value to find it by. It is a copy, since a slice would keep its part of the file in memory. */
export const excerpt = (text: string): string =>
  structuredClone(text.length > EXCERPT_CHARS ? `${cut(text, EXCERPT_CHARS)}…` : text);
