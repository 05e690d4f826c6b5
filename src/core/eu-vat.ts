import { type Area, contains, type Place } from './address.ts';

const MEMBER_STATES = new Set(
  'AT BE BG CY CZ DE DK EE ES FI FR GR HR HU IE IT LT LU LV MT NL PL PT RO SE SI SK'.split(' '),
);

const createPostalAreas = (country: string, ...prefixes: string[]): Area[] =>
  prefixes.map((postalPrefix) => ({ country, postalPrefix }));

/** The parts of member states that Article 6 of the VAT Directive excludes. */
const EXCLUDED_AREAS: Area[] = [
  // Heligoland and Büsingen
  ...createPostalAreas('DE', '27498', '78266'),
  // The Canary Islands, Ceuta and Melilla
  ...['CN', 'CE', 'ML'].map((state) => ({ country: 'ES', state })),
  ...createPostalAreas('ES', '35', '38', '51', '52'),
  // Åland
  ...createPostalAreas('FI', '22'),
  // The overseas departments and collectivities
  ...createPostalAreas('FR', '97', '986', '987', '988'),
  // Mount Athos
  { country: 'GR', state: '69' },
  ...createPostalAreas('GR', '63086', '63087'),
  // Livigno and Campione d'Italia
  ...createPostalAreas('IT', '23041', '22061'),
];

export const isExcludedFromEuVat = (place: Place): boolean => EXCLUDED_AREAS.some((area) => contains(area, place));

export const isInEuVatArea = (place: Place): boolean => MEMBER_STATES.has(place.country) && !isExcludedFromEuVat(place);
