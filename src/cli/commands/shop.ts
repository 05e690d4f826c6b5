import type { Command } from 'commander';
import { addIfMatchOption, remote } from './options.ts';

const actions = () => import('../actions/shop.ts');

export function declareShop(program: Command): void {
  program
    .command('check-backend <url>')
    .description('test your backend against the contract, and say what to mend; it cancels the orders that it makes')
    .requiredOption('--secret <secret>', 'the secret that it verifies signatures with')
    .option('--item <id>', 'a product that is in stock', 'tillgate-test')
    .option('--currency <code>', "the shop's currency", 'usd')
    .option('--address <text>', 'one that you ship to', '1 Test Street, San Francisco, CA, 94105, US')
    .option('--code <code>', 'a discount code to use throughout')
    .option('--price <amount>', "the item's price, for a backend without quote", '10')
    .option('--shop <id>', 'the shop that the calls say they are from', 'check-backend')
    .option('--timeout <seconds>', 'how long to wait for each reply', '10')
    .option('--leave-orders', 'make test orders even if it has no cancel')
    .action(async (url, options) => (await import('../actions/check-backend.ts')).checkBackend(url, options));

  program
    .command('init')
    .description('write a commented shop file')
    .argument('[file]', 'where to write it', 'shop.yaml')
    .action(async (file) => (await actions()).init(file));

  addIfMatchOption(remote(program.command('apply')))
    .description('create or replace a shop from its file')
    .argument('[file]', 'YAML or JSON', 'shop.yaml')
    .option('--new', 'fail if the shop exists')
    .action(async (file, options) => (await actions()).apply(file, options));
}
