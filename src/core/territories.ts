interface Region {
  country: string;
  state?: string;
}

/** ISO 3166 lists these both as countries and as states of the US. They use its postal system, so they are states. */
const US_TERRITORIES = ['AS', 'GU', 'MP', 'PR', 'UM', 'VI'];

/** ISO 3166 lists these both ways too. They are outside their parent's tax area, so they are countries. */
const SEPARATE_TERRITORIES: Record<string, Record<string, string>> = {
  CN: { HK: 'HK', MO: 'MO', TW: 'TW' },
  FI: { '01': 'AX' },
  FR: {
    ...{ 971: 'GP', 972: 'MQ', 973: 'GF', 974: 'RE', 976: 'YT' },
    ...{ BL: 'BL', MF: 'MF', NC: 'NC', PF: 'PF', PM: 'PM', TF: 'TF', WF: 'WF' },
  },
  NL: { AW: 'AW', CW: 'CW', SX: 'SX', BQ1: 'BQ-BO', BQ2: 'BQ-SA', BQ3: 'BQ-SE' },
  NO: { 21: 'SJ', 22: 'SJ' },
};

/** Returns the one form of a region that ISO 3166 has two codes for, and any other region unchanged. */
export function resolveTerritory(country: string, state: string | undefined): Region {
  if (US_TERRITORIES.includes(country)) return { country: 'US', state: country };
  const territory = state && SEPARATE_TERRITORIES[country]?.[state];
  if (!territory) return { country, state };
  return { country: territory.slice(0, 2), state: territory.slice(3) || undefined };
}
