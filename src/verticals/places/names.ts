// What the airport data lacks: which airports serve one city, what else a city is called, and which are well known.

/** A metro area's code, name and airports, the main one first. */
// biome-ignore format: a table
export const METROS: [code: string, name: string, airports: string][] = [
  ['BJS', 'Beijing', 'PEK PKX'], ['BHZ', 'Belo Horizonte', 'CNF PLU'], ['BUE', 'Buenos Aires', 'EZE AEP'],
  ['BUH', 'Bucharest', 'OTP BBU'], ['CHI', 'Chicago', 'ORD MDW'], ['JKT', 'Jakarta', 'CGK HLP'],
  ['LON', 'London', 'LHR LGW STN LTN LCY SEN'], ['MIL', 'Milan', 'MXP LIN BGY'], ['MOW', 'Moscow', 'SVO DME VKO'],
  ['NYC', 'New York', 'JFK EWR LGA'], ['OSA', 'Osaka', 'KIX ITM UKB'], ['PAR', 'Paris', 'CDG ORY BVA'],
  ['REK', 'Reykjavik', 'KEF RKV'], ['RIO', 'Rio de Janeiro', 'GIG SDU'], ['ROM', 'Rome', 'FCO CIA'],
  ['SAO', 'São Paulo', 'GRU CGH VCP'], ['SEL', 'Seoul', 'ICN GMP'], ['SPK', 'Sapporo', 'CTS OKD'],
  ['STO', 'Stockholm', 'ARN BMA'], ['TCI', 'Tenerife', 'TFS TFN'], ['TYO', 'Tokyo', 'HND NRT'],
  ['WAS', 'Washington', 'IAD DCA BWI'], ['YMQ', 'Montreal', 'YUL YHU'], ['YTO', 'Toronto', 'YYZ YTZ'],
];

/** Former, local and everyday names, by the code of the city's main airport. */
// biome-ignore format: a table
export const OTHER_NAMES: Record<string, string[]> = {
  ALA: ['Alma-Ata'], ATH: ['Athina'], BDQ: ['Baroda'], BLR: ['Bangalore'], BOM: ['Bombay'], BRU: ['Bruxelles'],
  CAN: ['Canton'], CCJ: ['Calicut'], CCU: ['Calcutta'], CGN: ['Köln', 'Cologne', 'Bonn'], CMB: ['Colombo'],
  CNN: ['Kannur', 'Cannanore'], COK: ['Cochin', 'Ernakulam'], CPH: ['København'], DAC: ['Dacca'],
  DEL: ['New Delhi', 'Dilli', 'Gurgaon', 'Gurugram'], DFW: ['Fort Worth'], DPS: ['Bali'], FCO: ['Roma'],
  FLR: ['Firenze'], FRA: ['Frankfurt'], GAU: ['Gauhati'], GOI: ['Panaji', 'Panjim'], GVA: ['Genève'],
  HBX: ['Hubli'], HJR: ['Khajuraho'], HYD: ['Secunderabad'], IAD: ['Washington DC', 'DC'],
  ISK: ['Nashik', 'Nasik'], IST: ['Constantinople'], IXB: ['Siliguri'], IXD: ['Allahabad'], IXE: ['Mangalore'],
  IXG: ['Belgaum'], IXZ: ['Sri Vijaya Puram'], JFK: ['New York City', 'Manhattan'], KBP: ['Kiev'], KNU: ['Cawnpore'],
  LAS: ['Vegas'], LAX: ['LA'], LED: ['Leningrad'], LIS: ['Lisboa'], MAA: ['Madras'], MLE: ['Maldives'],
  MUC: ['München'], MXP: ['Milano'], MYQ: ['Mysore'], NAP: ['Napoli'], PEK: ['Peking'], PNQ: ['Poona'],
  PNY: ['Pondicherry'], PRG: ['Praha'], RGN: ['Rangoon'], RJA: ['Rajahmundry'], SFO: ['SF', 'Bay Area'],
  SGN: ['Saigon'], SLV: ['Simla'], SVO: ['Moskva'], TCR: ['Tuticorin'], TRV: ['Trivandrum'], TRZ: ['Trichy'],
  VCE: ['Venezia'], VIE: ['Wien'], VNS: ['Benares', 'Banaras'], VTZ: ['Vizag'], WAW: ['Warszawa'],
};

/** Airports that win over their namesakes and neighbours, in rough order of how often they are meant. */
export const WELL_KNOWN = `
  LHR JFK CDG DXB HND SIN DEL BOM LAX SFO ORD ATL IST AMS FRA PEK PVG HKG ICN BKK MAD BCN FCO SYD MEL YYZ DFW DEN SEA
  BOS IAD MIA LAS MCO IAH PHX PHL DTW MSP CLT SAN PDX SJC AUS SLC BNA MEX GRU EZE GIG SCL BOG LIM PTY YVR YUL MUC BER
  ZRH GVA VIE BRU DUB MAN BHX EDI GLA BRS NCL BFS LIS ATH CPH OSL ARN HEL WAW PRG MXP VCE NAP FLR VLC SVO LED KBP DOH
  AUH RUH JED CAI JNB CPT NBO LOS BLR MAA HYD CCU GOI COK AMD PNQ CMB KTM DAC KUL CGK MNL SGN HAN TPE KIX CAN AKL WLG
  PER BNE SJO SJU CMH CLE MCI STL MSY RIC CHS JAX MEM ALB ROC BUF YYJ YHZ YYT KIN ESB IKA DSS OTP TFS KEF CTS CNF
`
  .trim()
  .split(/\s+/);

/** Everyday names of airports that their official names lack. */
export const AIRPORT_NAMES: Record<string, string[]> = { HND: ['Haneda'], GOI: ['Dabolim'], NMI: ['Navi Mumbai'] };

/** The states of airports in cities that share their name with another in the same country. */
// biome-ignore format: a table
export const NAMESAKE_STATES: Record<string, string> = {
  ABY: 'GA', ALB: 'NY', AGS: 'GA', AUG: 'ME', BMG: 'IN', BMI: 'IL', BRL: 'IA', BTV: 'VT', CAE: 'SC', COU: 'MO',
  CHS: 'SC', CRW: 'WV', CMH: 'OH', CSG: 'GA', GTR: 'MS', FAY: 'NC', XNA: 'AR', GSP: 'SC', PGV: 'NC', GLH: 'MS',
  JAC: 'WY', JAN: 'MS', MKL: 'TN', JAX: 'FL', OAJ: 'NC', LAS: 'NV', LVS: 'NM', PDX: 'OR', PWM: 'ME', PHT: 'TN',
  PRX: 'TX', ROC: 'NY', RST: 'MN', SGF: 'MO', SPI: 'IL', ILG: 'DE', ILM: 'NC', MHK: 'KS', LOZ: 'KY', YXU: 'ON',
};
