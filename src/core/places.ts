import { createRequire } from 'node:module';
import type { ISO31662Entry } from 'iso-3166';
import { iso31661 } from 'iso-3166/1.js';
import { GST_STATE_CODES } from './gst-states.ts';
import {
  AMBIGUOUS_COUNTRIES,
  AMBIGUOUS_STATES,
  COUNTRY_ALIASES,
  ENGLISH_STATE_NAMES,
  MILITARY_STATES,
  NOT_STATES,
  RENUMBERED_COUNTRIES,
  STATE_ALIASES,
} from './place-aliases.ts';

interface State {
  name: string;
  spellings: string[];
  /** Its own code, then those of its parents. */
  lineage: string[];
}

/** From a folded spelling to the one code that it means. */
type Index = Map<string, string>;

// The larger tables are required on first use, so that a process which sees no address never parses them.
const require = createRequire(import.meta.url);

export function lazy<T>(build: () => T): () => T {
  let value: T | undefined;
  return () => (value ??= build());
}

/** Letters that Unicode does not split into a base and an accent. */
const PLAIN_LETTERS: Record<string, string> = { ß: 'ss', æ: 'ae', ø: 'o', ł: 'l', đ: 'd', ð: 'd', ħ: 'h', ı: 'i' };

const unaccented = (text: string): string => text.normalize('NFKD').replace(/[\u0300-\u036f]/g, '');

/** Drops what varies between spellings of one name. A slash stays, or "N/A" would be Namibia. */
export const fold = (text: string): string =>
  unaccented(text)
    .toLowerCase()
    .replace(/[ßæøłđðħı]/g, (letter) => PLAIN_LETTERS[letter] ?? letter)
    .trim()
    .replace(/(?<=.)&(?=.)/g, 'and')
    .replace(/\bthe\b/g, '')
    .replace(/\bsaint\b/g, 'st')
    .replace(/[\s.,()'‘’ʻʼ\p{Pd}\p{Cf}]/gu, '');

const withoutRemark = (name: string): string => name.replace(/ \(.*\)$/, '');

/** "Madrid, Comunidad de" is also "Comunidad de Madrid" and "Madrid"; "Thüringen" is also "Thueringen". */
function formsOf(name: string): string[] {
  const [head = name, tail = ''] = withoutRemark(name).split(', ');
  return [name, head, `${tail} ${head}`, name.replace(/[äöü]/gi, '$&e')];
}

/** A spelling that several codes share is left out, unless `settle` can say which is meant. */
function indexOf(
  spellingsByCode: [code: string, spellings: readonly string[]][],
  ambiguous: readonly string[] = [],
  settle?: (codes: string[]) => string | undefined,
): Index {
  const claims = new Map<string, string[]>();
  for (const [code, spellings] of spellingsByCode) {
    for (const key of new Set(spellings.map(fold))) claims.set(key, [...(claims.get(key) ?? []), code]);
  }
  for (const spelling of ambiguous) claims.delete(fold(spelling));
  const index: Index = new Map();
  for (const [key, codes] of claims) {
    const code = codes.length === 1 ? codes[0] : settle?.(codes);
    if (code) index.set(key, code);
  }
  return index;
}

const COUNTRIES = new Set(iso31661.map(({ alpha2 }) => alpha2));

const countriesInEnglish = lazy(() => {
  const styles = (['long', 'short'] as const).map((style) => new Intl.DisplayNames('en', { type: 'region', style }));
  return indexOf(
    iso31661.map(({ alpha2, alpha3, name }) => {
      const names = [name, ...styles.flatMap((style) => style.of(alpha2) ?? [])];
      return [alpha2, [alpha2, alpha3, ...names.flatMap(formsOf), ...(COUNTRY_ALIASES.get(alpha2) ?? [])]];
    }),
    AMBIGUOUS_COUNTRIES,
  );
});

function officialLanguagesOf(country: string): string[] {
  const { territoryInfo } = require('cldr-core/supplemental/territoryInfo.json').supplemental;
  const spoken: Record<string, { _officialStatus?: string }> = territoryInfo[country]?.languagePopulation ?? {};
  const official = Object.keys(spoken).filter((language) => spoken[language]?._officialStatus);
  return Intl.DisplayNames.supportedLocalesOf(official.map((language) => language.replaceAll('_', '-')));
}

const ownNamesOf = (country: string): string[] =>
  officialLanguagesOf(country).flatMap(
    (language) => new Intl.DisplayNames(language, { type: 'region', fallback: 'none' }).of(country) ?? [],
  );

const countriesInOwnLanguages = lazy(() =>
  indexOf(
    [...COUNTRIES].map((country) => [country, ownNamesOf(country).flatMap(formsOf)]),
    AMBIGUOUS_COUNTRIES,
  ),
);

/** The ISO 3166-1 alpha-2 code of a typed code or name, or undefined when it is unknown or could mean two countries. */
export function countryCode(typed: string): string | undefined {
  if (COUNTRIES.has(typed)) return typed;
  const key = fold(typed);
  return countriesInEnglish().get(key) ?? countriesInOwnLanguages().get(key);
}

const subdivisions = lazy((): ISO31662Entry[] =>
  [...require('iso-3166/2.js').iso31662, ...MILITARY_STATES].filter(({ code }) => !NOT_STATES.has(code)),
);

const withoutCountry = (isoCode: string): string => isoCode.slice('US-'.length);

const cldrId = (isoCode: string): string => isoCode.replace('-', '').toLowerCase();

/** The ISO table lacks the nesting of some countries, the UK and Belgium among them, which CLDR has. */
function lineageOf(entry: ISO31662Entry, entries: ISO31662Entry[]): string[] {
  const containment: Record<string, { _contains: string[] }> =
    require('cldr-core/supplemental/subdivisionContainment.json').supplemental.subdivisionContainment;
  const id = cldrId(entry.code);
  const parent =
    entries.find(({ code }) => code === entry.parent) ??
    entries.find(({ code }) => containment[cldrId(code)]?._contains.includes(id));
  return [withoutCountry(entry.code), ...(parent ? lineageOf(parent, entries) : [])];
}

function englishNameOf({ code, name }: ISO31662Entry): string {
  if (RENUMBERED_COUNTRIES.has(code.slice(0, 2))) return withoutRemark(name);
  const names: Record<string, string> = require('cldr-subdivisions-full/subdivisions/en/en.json').subdivisions
    .localeDisplayNames.subdivisions;
  // CLDR tells namesakes apart with a superscript.
  return ENGLISH_STATE_NAMES.get(code) ?? names[cldrId(code)]?.replace(/[¹²³]/, '') ?? name;
}

function describeStates(country: string): { states: Map<string, State>; index: Index } {
  const entries = subdivisions().filter(({ code }) => code.startsWith(`${country}-`));
  const states = new Map<string, State>();
  for (const entry of entries) {
    const code = withoutCountry(entry.code);
    const name = englishNameOf(entry);
    const spellings = [code, name, ...formsOf(entry.name), ...(STATE_ALIASES.get(entry.code) ?? [])];
    if (country === 'IN') spellings.push(GST_STATE_CODES.get(code) ?? code);
    states.set(code, { name: unaccented(name).normalize(), spellings, lineage: lineageOf(entry, entries) });
  }
  // A region that shares its name with a province inside it is right whichever of the two was meant.
  const outermost = (codes: string[]) =>
    codes.find((outer) => codes.every((inner) => states.get(inner)?.lineage.includes(outer)));
  const spellings = [...states].map(([code, state]): [string, string[]] => [code, state.spellings]);
  return { states, index: indexOf(spellings, AMBIGUOUS_STATES.get(country), outermost) };
}

const STATES = new Map([...COUNTRIES].map((country) => [country, lazy(() => describeStates(country))]));

/** The ISO 3166-2 code, less its prefix, of a typed code or name within an alpha-2 country. Never a guess. */
export function stateCode(country: string, typed: string): string | undefined {
  const known = STATES.get(country)?.();
  if (!known) return undefined;
  if (known.states.has(typed)) return typed;
  // The prefix needs its hyphen, or "ESP" would be ES-P, Palencia.
  const [, prefix = '', rest = ''] = /^([a-z]{2}) ?-(.+)$/i.exec(typed.trim()) ?? [];
  return known.index.get(fold(typed)) ?? (prefix.toUpperCase() === country ? known.index.get(fold(rest)) : undefined);
}

const stateOf = (country: string, code: string): State | undefined => STATES.get(country)?.().states.get(code);

/** A state's code and those of its parents, innermost first. Empty for a code that the country does not have. */
export const statesOf = (country: string, code: string): string[] => [...(stateOf(country, code)?.lineage ?? [])];

export const stateName = (country: string, code: string): string | undefined => stateOf(country, code)?.name;

/** In English. What names no country is given back as it was typed. */
export function countryName(typed: string): string {
  const code = countryCode(typed);
  return (code && new Intl.DisplayNames('en', { type: 'region' }).of(code)) ?? typed;
}
