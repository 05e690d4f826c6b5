import type { Command } from 'commander';
import { inShop, paged } from './options.ts';

const actions = () => import('../actions/keys.ts');

export function declareKeys(program: Command): void {
  const keys = program.command('keys').description("list, create and revoke agents' keys");

  paged(keys.command('list', { isDefault: true }))
    .description('list keys')
    .action(async (options) => (await actions()).listKeys(options));

  inShop(keys.command('create <name>'))
    .description('create a key for one agent platform')
    .option('--profile <profile>', "acp, or openai for ChatGPT's dialect")
    .option('--rate-limit <count>', 'requests a minute')
    .option('--allow <cidr...>', 'only from these addresses')
    .option('--tools <tool...>', 'only these tools')
    .option('--policy <id>', "bind it to one of the shop's policies")
    .option('--traveller <email>', 'the one person whom it acts for')
    .option('--signing-secret <secret>', 'require a Signature and a fresh Timestamp')
    .option('--strict-headers', 'require every ACP header')
    .option('--webhook-url <url>', "send the events of this key's orders here")
    .option('--webhook-secret <secret>', 'sign those events with this')
    .option('--webhook-api-version <version>', 'write them in this ACP version (default: the newest)')
    .option('--try', 'also print a sandbox purchase to paste')
    .action(async (name, options) => (await actions()).createKey(name, options));

  inShop(keys.command('rotate <id>'))
    .description('give a key a new secret; it keeps its sessions, orders and budgets')
    .option('--overlap <minutes>', 'how long the old secret goes on working', '0')
    .action(async (id, options) => (await actions()).rotateKey(id, options));

  inShop(keys.command('revoke <id>'))
    .description('revoke a key, for the very next call')
    .action(async (id, options) => (await actions()).revokeKey(id, options));
}
