import { Parser } from 'htmlparser2';
import { clean, cut } from '../../../spreadsheets/text.ts';
import { MAX_DESCRIPTION_CHARS, MAX_LABEL_CHARS, MAX_MARKUP_CHARS } from './limits.ts';

const ONE_WORD = /^[a-zA-Z\d]*$/;
const EXTRA_SPACE = /\s{2,}|[^\S ]/g;
const BLOCK_TAG = /^(p|div|br|hr|li|ul|ol|dt|dd|tr|table|h[1-6]|blockquote|pre|section|article)$/;
const HIDDEN_TAG = /^(script|style|title)$/;

/** One line of bounded length, or undefined for a blank. */
export const label = (text: string): string | undefined =>
  text ? cut(text.replace(EXTRA_SPACE, ' '), MAX_LABEL_CHARS) : undefined;

export const slug = (text: string): string =>
  ONE_WORD.test(text)
    ? text.toLowerCase()
    : text
        .toLowerCase()
        .replace(/[^\p{L}\p{M}\p{N}]+/gu, '-')
        .replace(/^-|-$/g, '');

/** What a browser would show of some HTML, a line to a block. Text without markup keeps its lines. */
export function stripMarkup(html: string): string {
  if (!html || !/[<&]/.test(html)) return html;
  let text = '';
  let isHidden = false;
  const onTag = (name: string, opens: boolean) => {
    if (HIDDEN_TAG.test(name)) isHidden = opens;
    else if (BLOCK_TAG.test(name)) text += '\n';
    else if (name === 'td' || name === 'th') text += ' ';
  };
  new Parser({
    onopentagname: (name) => onTag(name, true),
    onclosetag: (name) => onTag(name, false),
    ontext: (piece) => {
      if (!isHidden) text += piece;
    },
  }).end(html.slice(0, MAX_MARKUP_CHARS));
  return clean(text);
}

/** Variants follow one another, and repeat most of what their product says. */
export function rememberingLast<T>(read: (text: string) => T): (text: string) => T {
  let last = { text: '', value: read('') };
  return (text) => {
    if (text !== last.text) last = { text, value: read(text) };
    return last.value;
  };
}

export const descriptionOf = rememberingLast((html): string | undefined => {
  if (!html) return undefined;
  const tidy = stripMarkup(html).replace(EXTRA_SPACE, (gap) => (/[\r\n]/.test(gap) ? '\n' : ' '));
  return cut(tidy, MAX_DESCRIPTION_CHARS) || undefined;
});
