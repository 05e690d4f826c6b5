import type { Command } from 'commander';
import { inShop } from './options.ts';

const actions = () => import('../actions/stays.ts');

export function declareStays(program: Command): void {
  const stays = program.command('stays').description('load hotels, and set their rates and stock');

  inShop(stays.command('list', { isDefault: true }))
    .description('list hotels and their rooms')
    .action(async (options) => (await actions()).list(options));

  inShop(stays.command('load <file>'))
    .description("replace the shop's hotels with those of a YAML or JSON file")
    .action(async (file, options) => (await actions()).load(file, options));

  inShop(stays.command('nights <property> <room>'))
    .description("show a room's nights, after setting their rate or stock if either is given")
    .requiredOption('--from <date>', 'the first night, as YYYY-MM-DD')
    .option('--to <date>', 'the last night (default: the first)')
    .option('--weekdays <day...>', 'set only these, such as fri sat')
    .option('--rate <amount>', 'for one night before tax, such as 7500.00')
    .option('--stock <rooms>', 'all that may be sold, with those already booked')
    .action(async (property, room, options) => (await actions()).nights(property, room, options));
}
