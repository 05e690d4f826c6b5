import type { Command } from 'commander';
import { inShop, paged } from './options.ts';

const actions = () => import('../actions/cases.ts');

export function declareCases(program: Command): void {
  const cases = program.command('cases').description('work the exception desk: what waits for a person');

  paged(cases.command('list', { isDefault: true }))
    .description('list cases, each with its first proposal')
    .option('--status <status>', 'open or closed (default: open)')
    .option('--kind <kind>', 'only one kind, such as flight_disrupted')
    .action(async (options) => (await actions()).listCases(options));

  inShop(cases.command('show <id>'))
    .description('show a case and its proposals')
    .action(async (id, options) => (await actions()).show(id, options));

  inShop(cases.command('apply [proposals...]'))
    .description('apply proposals, and fail unless each one was applied')
    .option('--first <kind>', 'in their place, the first proposal of each open case of this kind, up to 100')
    .option('--note <text>', 'why')
    .action(async (ids, options) => (await actions()).apply(ids, options));

  inShop(cases.command('advise <id>'))
    .description('ask the advisor again')
    .action(async (id, options) => (await actions()).advise(id, options));

  paged(cases.command('runs <id>'))
    .description("list the advisor's runs on a case")
    .action(async (id, options) => (await actions()).listRuns(id, options));

  inShop(cases.command('replay <id> [run]'))
    .description('make the tool calls of a run again, to tell stale data from a bad call (default: the latest)')
    .action(async (id, run, options) => (await actions()).replay(id, run, options));

  inShop(cases.command('figures'))
    .description('show how often the first proposal is taken, and the median time to resolve')
    .option('--days <count>', 'how far back to look', '30')
    .action(async (options) => (await actions()).figures(options));

  inShop(cases.command('drill'))
    .description('in the sandbox, fill the desk: book travellers on one flight, and cancel it')
    .option('--bookings <count>', 'up to 100', '40')
    .action(async (options) => (await import('../actions/case-drill.ts')).drill(options));

  inShop(cases.command('resolve <id> <resolution>'))
    .description('close a case: not_paid or not_booked releases what is stuck, handled closes any other')
    .option('--note <text>', 'what you found')
    .action(async (id, resolution, options) => (await actions()).resolve(id, resolution, options));
}
