import type { Command } from 'commander';
import { inShop, paged } from './options.ts';

const actions = () => import('../actions/operators.ts');

export function declareOperators(program: Command): void {
  const operators = program
    .command('operators')
    .description('list, invite and remove those who sign in to the console');

  inShop(operators.command('list', { isDefault: true }))
    .description('list operators and open invitations')
    .action(async (options) => (await actions()).listOperators(options));

  inShop(operators.command('invite <email>'))
    .description('print a link for setting a password; invite again to reset one')
    .option('--role <role>', 'for someone new: owner, operator or read-only; a member keeps theirs')
    .action(async (email, options) => (await actions()).invite(email, options));

  inShop(operators.command('remove <email>'))
    .description('remove an operator from the shop, or withdraw their invitation')
    .action(async (email, options) => (await actions()).remove(email, options));

  paged(program.command('audit'))
    .description('list who changed what, newest first')
    .action(async (options) => (await actions()).audit(options));
}
