import { Refusal } from '../core/refusal.ts';
import { type Account, accountsOf } from '../payments/providers.ts';
import { type Contract, contractsOf, standAlone } from '../suppliers/suppliers.ts';
import type { ShopDocument } from './document.ts';
import { type OwnAdapters, ownAccounts, ownContracts } from './own-adapters.ts';

/** How this server is run, as far as it limits a shop. */
export interface Hosting {
  durable: boolean;
  /** The origins on a private network at which a shop may have its backend. */
  privateBackends: readonly string[];
  /** Present in the sandbox: points a shop at the simulators, and fills in what they make unnecessary. */
  simulate?(shopId: string, document: ShopDocument): ShopDocument;
  /** Present when an app has mounted Tillgate with providers or suppliers of its own. */
  adapters?(shopId: string): OwnAdapters | undefined;
}

export const invalid = (field: string, message: string) => new Refusal('invalid', 'invalid', message, `$.${field}`);

/** Whom a shop deals with. One of the mounting app's own takes the place of its namesake in the document. */
export const partiesOf = ({ payments, suppliers }: ShopDocument, own: OwnAdapters = {}) => ({
  accounts: [...accountsOf(payments), ...ownAccounts(own)],
  contracts: [...contractsOf(suppliers), ...ownContracts(own)],
});

export function checkParties(document: ShopDocument, own: OwnAdapters | undefined, hosting: Hosting): void {
  const { accounts, contracts } = partiesOf(document, own);
  checkPayments(document, accounts, hosting);
  checkSuppliers(contracts, accounts, hosting);
}

function checkPayments(
  { suppliers, currency }: ShopDocument,
  accounts: Account[],
  { durable, simulate }: Hosting,
): void {
  if (accounts.length === 0 && !simulate && !standAlone(suppliers)) {
    throw invalid(
      'payments',
      'Name a payment provider under payments, or try the shop in the sandbox (tillgate demo).',
    );
  }
  for (const { name, live, simulated, currencies } of accounts) {
    const field = `payments.${name}`;
    if (currencies && !currencies.includes(currency))
      throw invalid(field, `${name} cannot take payments in ${currency}.`);
    if (live && simulate) throw invalid(field, 'The sandbox refuses live keys. Use a test key.');
    if (live && !durable) {
      throw invalid(field, 'Live keys need DATABASE_URL: the embedded database can lose sales in a power cut.');
    }
    if (simulated && !simulate) throw invalid(`${field}.api_base`, 'api_base is only for the sandbox. Remove it.');
  }
}

function checkSuppliers(contracts: Contract[], accounts: Account[], hosting: Hosting): void {
  const { simulate, privateBackends: privateOrigins } = hosting;
  for (const { id, live, simulated, objection } of contracts) {
    const field = `suppliers.${id}`;
    const [name, message] = objection({ sandbox: simulate !== undefined, privateOrigins }) ?? [];
    if (message) throw invalid(`${field}.${name}`, message);
    if (simulated && !simulate) throw invalid(`${field}.api_base`, 'api_base is only for the sandbox. Remove it.');
    if (live && simulate) throw invalid(field, 'The sandbox refuses live suppliers. Use test credentials.');
    if (live && accounts.some((account) => !account.live)) {
      throw invalid(field, 'A live supplier would make real bookings for test payments. Make both live, or neither.');
    }
    if (!live && accounts.some((account) => account.live)) {
      throw invalid(field, 'Real money would be taken for test bookings. Make both live, or neither.');
    }
  }
}
