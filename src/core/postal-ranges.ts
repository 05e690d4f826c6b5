export interface PostalSystem {
  /** Matches a code that is complete enough to identify its state, in upper case and without separators. */
  pattern: RegExp;
  /**
   * By the ISO code of an outermost state: prefixes and inclusive ranges of prefixes, separated by spaces. A prefix
   * that crosses a border is listed under each state. States that are left out share all the remaining codes.
   */
  ranges: Record<string, string>;
}

const FIVE_DIGITS = /^\d{5}$/;

export const US_POSTAL_SYSTEM: PostalSystem = {
  pattern: /^\d{5}(?:\d{4})?$/,
  ranges: {
    ...{ AL: '350-369', AK: '995-999', AZ: '850-865 84536', AR: '716-729 75502', CA: '900-961 89439 97635' },
    ...{ CO: '800-816', CT: '060-069', DE: '197-199', DC: '200 202-205 569', FL: '320-339 341-349' },
    ...{ GA: '300-319 398-399', HI: '967-968', ID: '832-838', IL: '600-629 63673', IN: '460-479', IA: '500-528' },
    ...{ KS: '660-679', KY: '400-427', LA: '700-714 71749', ME: '039-049 03579', MD: '206-219 20588' },
    ...{ MA: '010-027 055 02861', MI: '480-499', MN: '550-567', MS: '386-397', MO: '630-658', MT: '590-599' },
    ...{ NE: '680-693', NV: '889-898', NH: '030-038', NJ: '070-089', NM: '870-884 81137 86515' },
    ...{ NY: '100-149 005 06390', NC: '270-289', ND: '580-588 59221', OH: '430-459', OK: '730-732 734-749' },
    ...{ OR: '970-979', PA: '150-196', RI: '028-029', SC: '290-299', SD: '570-577', TN: '370-385 42223' },
    ...{ TX: '750-799 733 885 73949 73960 88063', UT: '840-847 86044', VT: '050-054 056-059' },
    ...{ VA: '220-246 201 20598', WA: '980-994', WV: '247-268', WI: '530-549', WY: '820-831 83414' },
    ...{ AS: '96799', GU: '96910-96932', MP: '96950-96952', PR: '006-007 009', UM: '96898', VI: '008' },
    ...{ AA: '340', AE: '090-099', AP: '962-966' },
  },
};

/** The countries in which tax or shipping commonly depends on the state. */
export const POSTAL_SYSTEMS: Record<string, PostalSystem> = {
  US: US_POSTAL_SYSTEM,
  AU: {
    pattern: /^\d{4}$/,
    ranges: {
      ...{ ACT: '02 2540 2600-2620 2900-2920', NSW: '1-2 3586 3644 3691 3707 4380-4385', NT: '08-09 4825' },
      ...{ QLD: '4 9 2406', SA: '5 0872', TAS: '7', VIC: '3 8', WA: '6 0872' },
    },
  },
  BR: {
    pattern: /^\d{8}$/,
    ranges: {
      ...{ SP: '01-19', RJ: '20-28', ES: '29', MG: '30-39', BA: '40-48', SE: '49', PE: '50-56', AL: '57', PB: '58' },
      ...{ RN: '59', CE: '60-63', PI: '64', MA: '65', PA: '660-688', AP: '689', AM: '690-692 694-698', RR: '693' },
      ...{ AC: '699', DF: '700-727 730-736', GO: '728-729 737-767', RO: '768-769 789', TO: '77', MT: '780-788' },
      ...{ MS: '79', PR: '80-87', SC: '88-89', RS: '90-99' },
    },
  },
  CA: {
    pattern: /^[A-Z]\d[A-Z]/,
    ranges: {
      ...{ NL: 'A', NS: 'B', PE: 'C', NB: 'E', QC: 'G-J K1A', ON: 'K-P', MB: 'R', SK: 'S R8A', AB: 'T', BC: 'V' },
      ...{ NT: 'X', NU: 'X', YT: 'Y' },
    },
  },
  ES: { pattern: FIVE_DIGITS, ranges: { CN: '35 38', CE: '51', ML: '52', IB: '07' } },
  FR: { pattern: FIVE_DIGITS, ranges: { '20R': '20' } },
  GB: { pattern: /^[A-Z]{1,2}\d/, ranges: { NIR: 'BT' } },
  IN: {
    // Codes that start with 9 are the army's, which can be in any state.
    pattern: /^[1-8]\d{5}$/,
    ranges: {
      ...{ DL: '11', HR: '12-13 16', PB: '14-16', CH: '14 16', HP: '17', JK: '18-19', LA: '19', UP: '20-28' },
      ...{ UK: '24-26', RJ: '30-34', GJ: '36-39', DH: '36 39', MH: '40-44', GA: '40', MP: '45-48', CG: '49' },
      ...{ TS: '50', AP: '50-53', KA: '56-59', TN: '60-64', PY: '53 60 67', KL: '67-69', LD: '68', WB: '70-74' },
      ...{ SK: '73', AN: '74', OD: '75-77', AS: '78', ML: '78-79', AR: '78-79', MN: '79', MZ: '79', NL: '79' },
      ...{ TR: '79', BR: '80-85', JH: '81-83' },
    },
  },
  IT: { pattern: FIVE_DIGITS, ranges: { 82: '90-98', 88: '07-09' } },
  MX: {
    pattern: FIVE_DIGITS,
    ranges: {
      ...{ CMX: '01-16', AGU: '20', BCN: '21-22', BCS: '23', CAM: '24', COA: '25-27', COL: '28', CHP: '29-30' },
      ...{ CHH: '31-33', DUR: '34-35', GUA: '36-38', GRO: '39-41', HID: '42-43', JAL: '44-49', MEX: '50-57' },
      ...{ MIC: '58-61', MOR: '62', NAY: '63', NLE: '64-67', OAX: '68-71', PUE: '72-75', QUE: '76', ROO: '77' },
      ...{ SLP: '78-79', SIN: '80-82', SON: '83-85', TAB: '86', TAM: '87-89', TLA: '90', VER: '91-96', YUC: '97' },
      ZAC: '98-99',
    },
  },
  PT: { pattern: /^\d{4}(?:\d{3})?$/, ranges: { 30: '90-94', 20: '95-99' } },
};

/** By country code: the ranges of each territory that shares its parent country's postal system. */
export const TERRITORY_RANGES: Record<string, string> = {
  AX: '22 AX22',
  ...{ BL: '97', GF: '973', GP: '971', MF: '97', MQ: '972', PM: '975', RE: '974 977-978', YT: '976' },
  ...{ NC: '988', PF: '987', WF: '986' },
};

/** Carriers in these countries do not deliver to an address that has no postal code. */
export const POSTAL_CODE_COUNTRIES: ReadonlySet<string> = new Set(
  'AT AU BE BR CA CH CZ DE DK ES FI FR GB IN IT JP KR MX NL NO NZ PL PT SE SG US'.split(' '),
);
