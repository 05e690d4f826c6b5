import type { Command } from 'commander';
import { inShop, paged } from './options.ts';

const actions = () => import('../actions/travellers.ts');

export function declareTravellers(program: Command): void {
  const travellers = program.command('travellers').description('keep the directory of people who travel');

  paged(travellers.command('list', { isDefault: true }))
    .description('list travellers')
    .action(async (options) => (await actions()).listTravellers(options));

  inShop(travellers.command('import <file>'))
    .description('add or update travellers from a CSV or .xlsx file')
    .action(async (file, options) => (await actions()).importTravellers(file, options));

  inShop(travellers.command('put <email>'))
    .description('add or update one traveller')
    .option('--first-name <name>', 'leave it out for someone with one name')
    .requiredOption('--last-name <name>', 'as on their tickets')
    .option('--born <date>', 'as YYYY-MM-DD')
    .option('--manager <email>', 'who approves for them')
    .option('--cost-centre <name>', 'shown to approvers and on orders')
    .option('--groups <group...>', 'which policies and company cards name')
    .action(async (email, options) => (await actions()).putTraveller(email, options));

  inShop(travellers.command('remove <email>'))
    .description('remove one traveller')
    .action(async (email, options) => (await actions()).removeTraveller(email, options));
}
