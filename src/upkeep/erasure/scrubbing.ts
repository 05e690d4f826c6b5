// Takes a person out of stored JSON, in the model's spelling or the wire's, and leaves every id and amount as it was.

type Fields = Record<string, unknown>;

const ERASED = 'Erased';

/** It can receive no mail. */
const ERASED_EMAIL = 'erased@erased.invalid';

/** Every reader does without these. */
const DROPPED = new Set(
  `buyer recipient email metadata browser justification
   firstName dateOfBirth gender passport frequentFlyer requests`.split(/\s+/),
);

/** Their values may also be quoted in a sentence. */
const QUOTED = /^(full_?name|email|phone(_number)?|line_?(one|two)|date_?of_?birth)$/i;

const isFields = (value: unknown): value is Fields => typeof value === 'object' && value !== null;
const isAddress = (fields: Fields): boolean => 'lineOne' in fields || 'line_one' in fields;
/** Matches the address whole, and not as a part of another. */
export const emailPattern = (email: string): RegExp =>
  new RegExp(`(?<![\\w.+-]|\\w')${RegExp.escape(email)}(?![\\w-]|\\.\\w)`, 'gi');

export const withoutEmail = (text: string, email: string): string => text.replace(emailPattern(email), ERASED_EMAIL);

function phrasesIn(value: unknown, parent = ''): unknown[] {
  if (!isFields(value)) return [];
  const { firstName, first_name, lastName, last_name, name } = value;
  const fullName = (lastName ?? last_name) && [firstName ?? first_name, lastName ?? last_name].join(' ');
  const inner = Object.entries(value).flatMap(([field, each]) => (QUOTED.test(field) ? each : phrasesIn(each, field)));
  return [fullName, (isAddress(value) || parent === 'recipient') && name, ...inner];
}

/** Matches the names, numbers and streets that these documents give for their people. */
export function phrasePattern(documents: unknown[]): RegExp | undefined {
  const found = phrasesIn(documents).flatMap((phrase) => (typeof phrase === 'string' ? phrase.trim() : []));
  const phrases = [...new Set(found)].filter((phrase) => /\p{L}{2}|\d{4}/u.test(phrase));
  const longestFirst = phrases.sort((a, b) => b.length - a.length).map(RegExp.escape);
  if (phrases.length === 0) return undefined;
  return new RegExp(`(?<![\\p{L}\\p{N}])(?:${longestFirst.join('|')})(?![\\p{L}\\p{N}])`, 'giu');
}

/** The country and the state stay, since they say which tax was due. */
function blankAddress({ state, country, ...rest }: Fields): Fields {
  const blanks = Object.keys(rest).map((field) => [field, field === 'name' ? ERASED : '']);
  return { ...Object.fromEntries(blanks), state, country };
}

function scrubField(fields: Fields, field: string, phrases?: RegExp): unknown {
  const value = fields[field];
  if (DROPPED.has(field) || (field === 'title' && 'lastName' in fields)) return undefined;
  // The buyer's are one text. A list of them is a supplier's conditions.
  if (field === 'notes' && typeof value === 'string') return undefined;
  if (field === 'lastName') return ERASED;
  if (field === 'signals') return {};
  // An event keeps what it will send as text.
  if (field === 'body' && 'urlHash' in fields) return JSON.stringify(scrub(JSON.parse(String(value)), phrases));
  return scrub(value, phrases);
}

/** Phrases are looked for only in text with a space in it, so that no name can be taken for an id or a status. */
export function scrub(value: unknown, phrases?: RegExp): unknown {
  if (typeof value === 'string') return phrases && /\s/.test(value) ? value.replace(phrases, ERASED) : value;
  if (Array.isArray(value)) return value.map((each) => scrub(each, phrases));
  if (!isFields(value)) return value;
  if (isAddress(value)) return blankAddress(value);
  return Object.fromEntries(Object.keys(value).map((field) => [field, scrubField(value, field, phrases)]));
}
