import type { Command } from 'commander';
import { remote } from './options.ts';

const repeated = (value: string, earlier: string[] = []) => [...earlier, value];

export function declareAgents(program: Command): void {
  program
    .command('mcp')
    .description('speak MCP on stdio, relaying to TILLGATE_URL with TILLGATE_KEY')
    .option('--read-only', 'serve only the tools that read')
    .action(async (options) => (await import('../actions/mcp-relay.ts')).relay(options));

  program
    .command('search')
    .description('search flights, hotels and cars with DUFFEL_TOKEN, as an MCP server on stdio that sells nothing')
    .option('--http', 'listen on PORT instead, and print what to paste into a client')
    .option('--country <code>', 'where drivers live, unless a search says (default: US)')
    .action(async (options) => (await import('../actions/search.ts')).search(options));

  remote(program.command('trip [sentence...]'))
    .description(
      "plan a trip within policy, wait for approval and buy it, with TILLGATE_KEY (default: the demo's corp)",
    )
    .option('--from <place>', 'a city or an airport')
    .option('--to <place>', 'a city or an airport')
    .option('--depart <date>', 'as YYYY-MM-DD')
    .option('--return <date>', 'without it, one way')
    .option('--cabin <cabin>', 'economy, premium_economy, business or first')
    .option('--hotel', 'with a hotel')
    .option('--refundable', 'only refundable fares and rates')
    .option('--traveller <email>', "from the directory; repeat for more (default: the key's own person)", repeated)
    .option('--passenger <person>', 'anyone else, as "First Last 1990-01-31"; repeat for more', repeated)
    .option('--email <address>', 'where the booking is sent')
    .option('--why <text>', 'shown to an approver')
    .option('--search', 'only look; hold nothing')
    .option('--yes', 'buy without asking')
    .option('--pay-with <token>', 'a stored payment method or a token (default: the first stored method)')
    .option('--wait <minutes>', 'how long to wait for an approver (default: until they answer)')
    .option('--id <text>', 'the same id and request go on with the same plan, for 24 hours')
    .option('--json', 'ask nothing, and print JSON')
    .action(async (words, options) => (await import('../actions/trip.ts')).trip(words, options));
}
