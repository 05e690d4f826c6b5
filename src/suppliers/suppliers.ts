import { z } from 'zod';
import type { Reach } from '../platform/targets.ts';
import { duffelSettings } from './duffel/settings.ts';
import { openDuffel } from './duffel/supplier.ts';
import { backendSettings, objectionTo } from './http/settings.ts';
import { openBackend } from './http/supplier.ts';
import type { Client, Supplier } from './port.ts';
import { objectionToPss, pssSettings } from './pss/settings.ts';
import { openPss } from './pss/supplier.ts';

interface Registration<Settings> {
  settings: z.ZodType<Settings>;
  /** The settings that are safe to read back. */
  shown: (keyof Settings)[];
  /** The settings that say which account is reached, and where our bookings are found in it. */
  identity: (keyof Settings)[];
  /** Whether it is worth searching where nothing can be bought. */
  standsAlone?: boolean;
  /** Whether its bookings are real. */
  isLive(settings: Settings): boolean;
  /** Why the settings may not be used on this server, if they may not. */
  objection?(settings: Settings, reach: Reach): [field: keyof Settings & string, message: string] | undefined;
  open(settings: Settings, client: Client): Supplier;
}

const register = <Settings extends { type: string; api_base?: string }>(kind: Registration<Settings>) => kind;

/** By the `type` in their settings. */
const KINDS = {
  backend: register({
    settings: backendSettings,
    shown: ['url', 'mode', 'calls'],
    identity: ['url', 'mode'],
    isLive: ({ mode }) => mode === 'live',
    objection: objectionTo,
    open: openBackend,
  }),
  duffel: register({
    settings: duffelSettings,
    standsAlone: true,
    shown: [],
    identity: ['access_token'],
    isLive: ({ access_token: token }) => !token.startsWith('duffel_test_'),
    open: openDuffel,
  }),
  pss: register({
    settings: pssSettings,
    shown: [
      'name',
      'mode',
      'host',
      'availability_cache_seconds',
      'availability_calls_per_minute',
      'fare_rules',
      'addons',
      'gst',
    ],
    identity: ['host', 'mode', 'domain', 'username', 'system_code'],
    isLive: ({ mode }) => mode === 'live',
    objection: objectionToPss,
    open: openPss,
  }),
};

type Kind = (typeof KINDS)[keyof typeof KINDS];

/** By the shop's own name for each. */
export type SupplierSettings = Record<string, z.output<Kind['settings']>>;

const name = z.string().regex(/^[a-z][a-z\d-]{0,19}$/, 'must be up to 20 lower-case letters, digits and hyphens');

export const supplierSettings = z.record(
  name,
  z.discriminatedUnion('type', Object.values(KINDS).map((kind) => kind.settings) as never),
) as z.ZodType<SupplierSettings>;

/** Whether a shop with these suppliers has a use without payments, as a search-only server. */
export const standAlone = (suppliers: SupplierSettings): boolean =>
  Object.values(suppliers).some(({ type }) => KINDS[type].standsAlone);

/** One supplier as a shop has set it up. */
export interface Contract {
  id: string;
  live: boolean;
  simulated: boolean;
  shown: object;
  /** The same for as long as calls are sure to reach the same account. It may hold a secret. */
  identity: string;
  objection(reach: Reach): [field: string, message: string] | undefined;
  open(client: Omit<Client, 'supplierId'>): Supplier;
}

export function contractsOf(suppliers: SupplierSettings): Contract[] {
  return Object.entries(suppliers).map(([id, settings]) => {
    const kind = KINDS[settings.type as keyof typeof KINDS] as Registration<typeof settings>;
    return {
      id,
      live: kind.isLive(settings),
      simulated: settings.api_base !== undefined,
      shown: { type: settings.type, ...Object.fromEntries(kind.shown.map((field) => [field, settings[field]])) },
      identity: [settings.type, settings.api_base, ...kind.identity.map((field) => settings[field])].join(' '),
      objection: (reach) => kind.objection?.(settings, reach),
      open: (client) => kind.open(settings, { ...client, supplierId: id }),
    };
  });
}
