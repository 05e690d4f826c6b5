import { AdminClient, type Options } from '../admin-client.ts';
import { openFile } from '../files.ts';
import { list } from '../listing.ts';
import { printable, printJson } from '../output.ts';

export const listTravellers = (options: Options) =>
  list<Record<string, string> & { groups: string[] }>('/travellers', options, (traveller) => ({
    email: traveller.email,
    name: [traveller.first_name, traveller.last_name].filter(Boolean).join(' '),
    manager: traveller.manager,
    'cost centre': traveller.cost_centre,
    groups: traveller.groups.join(', '),
  }));

interface Report {
  imported: number;
  skipped_count: number;
  skipped: { row: number; reason: string }[];
  ignored_columns: string[];
}

export async function importTravellers(file: string, options: Options): Promise<void> {
  const { handle } = await openFile(file);
  const report = await new AdminClient(options).inShop<Report>('POST', '/travellers/import', handle.createReadStream());
  if (options.json) return printJson(report);
  console.log(`Imported ${report.imported} into ${options.shop}, and skipped ${report.skipped_count}.`);
  for (const { row, reason } of report.skipped) console.log(`Row ${row}: ${printable(reason)}`);
  if (report.ignored_columns.length > 0) console.log(`Not read: ${printable(report.ignored_columns.join(', '))}`);
}

const travellerPath = (email: string): string => `/travellers/${encodeURIComponent(email)}`;

type TravellerOptions = Partial<Record<'firstName' | 'lastName' | 'born' | 'manager' | 'costCentre', string>>;

export async function putTraveller(email: string, options: Options & TravellerOptions & { groups?: string[] }) {
  const { firstName: first_name, lastName: last_name, born: date_of_birth, costCentre: cost_centre } = options;
  const body = { first_name, last_name, date_of_birth, cost_centre, manager: options.manager, groups: options.groups };
  printJson(await new AdminClient(options).inShop('PUT', travellerPath(email), body));
}

export async function removeTraveller(email: string, options: Options): Promise<void> {
  await new AdminClient(options).inShop('DELETE', travellerPath(email));
  console.log(`Removed ${printable(email)}.`);
}
