import type { AirlineDocument } from '../../verticals/flights/catalogue/document.ts';
import type { Skipped } from '../../verticals/flights/catalogue/merging.ts';
import { AdminClient, type Options } from '../admin-client.ts';
import { readDocument } from '../documents.ts';
import { openFile } from '../files.ts';
import { list } from '../listing.ts';
import { printable, printJson, table } from '../output.ts';
import { printRemarks, warnOfOversold } from '../remarks.ts';

export interface Flight
  extends Record<'id' | 'origin' | 'destination' | 'departs_at' | 'arrives_at' | 'status', string> {
  cabins: { cabin: string; seats: number; sold: number }[];
}

interface Report extends Record<'imported' | 'added' | 'changed' | 'withdrawn' | 'skipped_count', number> {
  ignored_columns: string[];
  skipped: Skipped[];
}

const rowOf = ({ id, origin, destination, departs_at, arrives_at, status, cabins }: Flight) => ({
  id,
  route: `${origin}–${destination}`,
  departs: departs_at,
  arrives: arrives_at,
  status,
  sold: cabins.map(({ cabin, sold, seats }) => `${sold}/${seats} ${cabin}`).join(', '),
});

export async function load(file: string, options: Options): Promise<void> {
  const saved = await new AdminClient(options).inShop<AirlineDocument>('PUT', '/airline', await readDocument(file));
  warnOfOversold(saved);
  if (options.json) return printJson(saved);
  const { carriers, aircraft, fare_families } = saved;
  console.log(
    `Loaded into ${options.shop}. Carriers: ${carriers.length}, aircraft: ${aircraft.length}, fare families: ${fare_families.length}.`,
  );
}

export async function importFile(file: string, options: Options & { missing?: string }): Promise<void> {
  const { handle } = await openFile(file);
  const path = `/flights/import?${new URLSearchParams({ missing: options.missing ?? 'keep' })}`;
  const report = await new AdminClient(options).inShop<Report>('POST', path, handle.createReadStream());
  const { imported, added, changed, withdrawn, skipped_count, skipped } = report;
  if (imported === 0) process.exitCode = 1;
  warnOfOversold(report);
  if (options.json) return printJson(report);
  console.log(`Imported ${imported} of ${imported + skipped_count} rows into ${options.shop}.`);
  console.log(`Flight numbers: ${added} added, ${changed} changed, ${withdrawn} withdrawn.`);
  if (report.ignored_columns.length > 0)
    console.log(`Columns ignored: ${printable(report.ignored_columns.join(', '))}`);
  printRemarks('Rows skipped', skipped);
}

export const listFlights = (date: string, options: Options & { origin?: string }) =>
  list('/flights', options, rowOf, { date, origin: options.origin }, `No flights on ${date}.`);

export async function alter(id: string, kind: string, options: Options & { departs?: string; arrives?: string }) {
  const path = `/flights/${encodeURIComponent(id.toUpperCase())}/${kind}`;
  const times = { departs_at: options.departs, arrives_at: options.arrives };
  const flight = await new AdminClient(options).inShop<Flight>('POST', path, times);
  return options.json ? printJson(flight) : console.log(table([rowOf(flight)]));
}
