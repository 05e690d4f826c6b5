import { formatMoney } from '../../core/money.ts';
import { SetupError } from '../../platform/setup-error.ts';
import { AdminClient, type Options, queryOf } from '../admin-client.ts';
import { readDocument } from '../documents.ts';
import { list } from '../listing.ts';
import { printable, printJson, table } from '../output.ts';

interface Standing {
  id: string;
  live_version: number | null;
  trial: { version: number; credentials: string[] } | null;
}

interface Difference {
  checkout_session_id: string;
  total: number;
  currency: string;
  was: string;
  would_be: string;
  reasons: { message: string }[];
}

const pathOf = (id: string): string => `/policies/${encodeURIComponent(id)}`;

const rowOf = ({ id, live_version, trial }: Standing) => ({
  id,
  live: live_version ?? 'none',
  trial: trial ? `${trial.version}, for ${trial.credentials.join(' ')}` : 'none',
});

function numberOf(version: string | undefined): number | undefined {
  if (version !== undefined && !/^\d+$/.test(version)) throw new SetupError('A version is a number, such as 2.');
  return version === undefined ? undefined : Number(version);
}

async function release(id: string, action: string, body: object, options: Options): Promise<void> {
  type Release = Standing & { version: number; warnings: string[] };
  const client = new AdminClient(options);
  const answer = await client.inShop<Release>('POST', `${pathOf(id)}/${action}`, body);
  if (options.json) return printJson({ ...answer, etag: client.lastEtag });
  if (action === 'versions') console.log(`Saved version ${answer.version}.`);
  console.log(table([rowOf(answer)]));
  for (const warning of answer.warnings) console.error(`Warning: ${printable(warning)}`);
}

export const listPolicies = (options: Options) => list('/policies', options, rowOf);

export async function show(id: string, options: Options): Promise<void> {
  const client = new AdminClient(options);
  const policy = await client.inShop<Standing>('GET', pathOf(id));
  printJson({ ...policy, etag: client.lastEtag });
}

export async function save(id: string, file: string, options: Options & { draft?: true; trial?: string[] }) {
  const { draft, trial } = options;
  await release(
    id,
    'versions',
    { ...(await readDocument(file)), ...(draft && { draft }), ...(trial && { trial }) },
    options,
  );
}

export const trial = (id: string, version: string, credentials: string[], options: Options) =>
  release(id, 'trial', { version: numberOf(version), trial: credentials }, options);

export const promote = (id: string, version: string | undefined, options: Options) =>
  release(id, 'promote', { version: numberOf(version) }, options);

export const rollBack = (id: string, options: Options) => release(id, 'rollback', {}, options);

export async function replay(
  id: string,
  version: string | undefined,
  options: Options & { days?: string; limit?: string },
) {
  const { days, limit } = options;
  const query = queryOf({ version, days, limit });
  type Replay = { version: number; replayed: number; differences: Difference[] };
  const report = await new AdminClient(options).inShop<Replay>('GET', `${pathOf(id)}/replay?${query}`);
  if (options.json) return printJson(report);
  const rows = report.differences.map(({ checkout_session_id: session, total, currency, was, would_be, reasons }) => ({
    session,
    total: formatMoney(total, currency),
    was,
    'would be': would_be,
    why: reasons.map(({ message }) => message).join(' '),
  }));
  console.log(
    `Under version ${report.version}, ${rows.length} of ${report.replayed} sessions would have gone otherwise.`,
  );
  if (rows.length > 0) console.log(table(rows));
}
