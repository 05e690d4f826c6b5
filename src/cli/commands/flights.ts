import type { Command } from 'commander';
import { inShop, paged } from './options.ts';

const actions = () => import('../actions/flights.ts');

export function declareFlights(program: Command): void {
  const flights = program.command('flights').description('load an airline and its schedule, and alter flights');

  inShop(flights.command('load <file>'))
    .description('replace the airline document (carriers, aircraft, fares, add-ons) with a YAML or JSON file')
    .action(async (file, options) => (await actions()).load(file, options));

  inShop(flights.command('import <file>'))
    .description('import a schedule from a CSV or .xlsx file')
    .option('--missing <action>', 'keep or withdraw flights that it does not list (default: keep)')
    .action(async (file, options) => (await actions()).importFile(file, options));

  paged(flights.command('list <date>'))
    .description("list a day's flights, with the seats sold")
    .option('--origin <airport>', 'only those that leave from here')
    .action(async (date, options) => (await actions()).listFlights(date, options));

  inShop(flights.command('cancel <flight>'))
    .description('cancel one dated flight, such as SW101-20270215, and tell its passengers')
    .action(async (id, options) => (await actions()).alter(id, 'cancel', options));

  inShop(flights.command('retime <flight>'))
    .description('move one dated flight, and tell its passengers')
    .requiredOption('--departs <time>', 'local, such as 2027-02-15T18:30')
    .option('--arrives <time>', 'local (default: it takes as long as the schedule says)')
    .action(async (id, options) => (await actions()).alter(id, 'retime', options));

  inShop(flights.command('reinstate <flight>'))
    .description('put one dated flight back as the schedule has it')
    .action(async (id, options) => (await actions()).alter(id, 'reinstate', options));
}
