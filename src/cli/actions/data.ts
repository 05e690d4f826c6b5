import { join } from 'node:path';
import type { ErasureBody } from '../../doors/admin/erasures.ts';
import { DEFAULT_DATA_DIR } from '../../platform/defaults.ts';
import { SetupError } from '../../platform/setup-error.ts';
import { AdminClient, type Options } from '../admin-client.ts';
import { printJson } from '../output.ts';

export async function erase(email: string, options: Options & { yes?: boolean }): Promise<void> {
  if (!options.yes) throw new SetupError(`Erasing ${email} cannot be undone. To go ahead, add --yes.`);
  const erased = await new AdminClient(options).inShop<ErasureBody>('POST', '/erasures', { email });
  if (options.json) return printJson(erased);
  const { sessions, orders, credentials, invoices_kept } = erased;
  console.log(`Erased ${email} from ${options.shop}.
Checkouts: ${sessions}. Orders: ${orders}. Credentials revoked: ${credentials}. Invoices kept: ${invoices_kept}.`);
}

export async function moveDatabase(): Promise<void> {
  const { DATABASE_URL = '', TILLGATE_DATA_DIR } = process.env;
  if (!/^postgres(ql)?:\/\//.test(DATABASE_URL))
    throw new SetupError('Set DATABASE_URL to an empty database, such as postgres://user:password@host:5432/tillgate.');
  const dataDir = TILLGATE_DATA_DIR || DEFAULT_DATA_DIR;
  const { tables, rows, sandbox } = await (await import('../../upkeep/moving.ts')).moveDatabase(dataDir, DATABASE_URL);
  console.log(`Moved ${rows} rows in ${tables} tables, and checked that each arrived as it was.

Start the server with this DATABASE_URL${sandbox ? ', TILLGATE_SANDBOX=1' : ''} and the same TILLGATE_SECRET and TILLGATE_ADMIN_KEY.
If you never set those two, they are in ${join(dataDir, 'secret')} and ${join(dataDir, 'admin-key')}.
Do not serve from ${dataDir} again: it would repeat the jobs that the server now has.`);
}
