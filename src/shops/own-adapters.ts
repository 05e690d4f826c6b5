import type { PaymentProvider } from '../payments/port.ts';
import type { Account } from '../payments/providers.ts';
import type { Client, Supplier } from '../suppliers/port.ts';
import type { Contract } from '../suppliers/suppliers.ts';

interface Own {
  /** Whether its money, or its bookings, are real. */
  live: boolean;
  /** Names the account that it reaches. Once that changes, nothing unsettled is sent again: it is only looked up. */
  account: string;
}

export interface OwnProvider extends Own {
  provider: PaymentProvider;
}

export interface OwnSupplier extends Own {
  open(client: Client): Supplier;
}

/** What an app that mounts Tillgate adds to one shop, beside those in the shop's document. */
export interface OwnAdapters {
  providers?: OwnProvider[];
  /** By the shop's own name for each. */
  suppliers?: Record<string, OwnSupplier>;
}

const termsOf = ({ live, account }: Own) => ({ live, identity: account, simulated: false, shown: {} });

export const ownAccounts = ({ providers = [] }: OwnAdapters): Account[] =>
  providers.map((own) => ({ ...termsOf(own), name: own.provider.name, open: () => own.provider }));

export const ownContracts = ({ suppliers = {} }: OwnAdapters): Contract[] =>
  Object.entries(suppliers).map(([id, own]) => ({
    ...termsOf(own),
    id,
    objection: () => undefined,
    open: (client) => own.open({ ...client, supplierId: id }),
  }));
