import type { Command } from 'commander';
import { inShop } from './options.ts';

const actions = () => import('../actions/data.ts');

export function declareData(program: Command): void {
  inShop(program.command('erase <email>'))
    .description("erase a buyer's personal data; invoices and amounts stay")
    .option('--yes', 'go ahead: it cannot be undone')
    .action(async (email, options) => (await actions()).erase(email, options));

  program
    .command('move-database')
    .description('copy the embedded database to the empty one at DATABASE_URL, and check every row')
    .action(async () => (await actions()).moveDatabase());
}
