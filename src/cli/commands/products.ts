import type { Command } from 'commander';
import { inShop, paged } from './options.ts';

const appendValue = (value: string, earlier: string[] = []): string[] => [...earlier, value];

const actions = () => import('../actions/imports.ts');

export function declareProducts(program: Command): void {
  inShop(program.command('import <file>'))
    .description(
      'import products from CSV or .xlsx: our format, a Shopify or WooCommerce export, or a Google Merchant feed',
    )
    .option(
      '--as-of <time>',
      "when its stock was counted, or now; later shipments are taken off (default: the file's date)",
    )
    .option('--column <name=in-file>', 'read a column under another name, such as price=Cost; repeatable', appendValue)
    .option('--count-type <type>', 'on_hand, or available if our orders are already subtracted (default: on_hand)')
    .option('--missing <action>', 'keep or withdraw products that it does not list (default: keep)')
    .option('--max-missing-percent <percent>', 'refuse to withdraw more than this (default: 50)')
    .action(async (file, options) => (await actions()).importFile(file, options));

  const imports = program.command('imports').description('see how imports went, and import from a URL on a schedule');

  paged(imports.command('list', { isDefault: true }))
    .description('list imports, newest first')
    .action(async (options) => (await actions()).listImports(options));

  inShop(imports.command('schedule <file-url>'))
    .description('import a product file from a URL, now and again and again')
    .option('--every <minutes>', 'how often', '60')
    .option('--authorization <value>', 'send this Authorization header')
    .option('--column <name=in-file>', 'read a column under another name, such as price=Cost; repeatable', appendValue)
    .option('--count-type <type>', 'on_hand, or available if our orders are already subtracted (default: on_hand)')
    .option('--missing <action>', 'keep or withdraw products that it does not list (default: withdraw)')
    .option('--max-missing-percent <percent>', 'refuse to withdraw more than this (default: 50)')
    .action(async (url, options) => (await actions()).schedule(url, options));

  inShop(imports.command('run'))
    .description('start the next scheduled import now')
    .action(async (options) => (await actions()).runNow(options));

  inShop(imports.command('stop'))
    .description('stop importing on a schedule')
    .action(async (options) => (await actions()).stop(options));

  paged(program.command('products [words]'))
    .description('list or search products')
    .action(async (words, options) => (await import('../actions/products.ts')).products(words, options));
}
