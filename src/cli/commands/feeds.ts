import type { Command } from 'commander';
import { inShop } from './options.ts';

const actions = () => import('../actions/feeds.ts');

export function declareFeeds(program: Command): void {
  const feed = program.command('feed').description('export, check and send product feeds');

  inShop(feed.command('export', { isDefault: true }))
    .description("write ChatGPT's feed to a folder")
    .option('--format <format>', "parquet, jsonl.gz or csv.gz (default: the shop's, or parquet)")
    .option('--out <folder>', 'where to write the shards', 'feed')
    .action(async (options) => (await actions()).exportFeed(options));

  inShop(feed.command('check'))
    .description('say what to mend, and fail if anything would be left out; sends nothing')
    .option('--ids <count>', 'ids to list for each problem, up to 100000', '10')
    .action(async (options) => (await actions()).check(options));

  inShop(feed.command('send [feed]'))
    .description("send now: openai, or an ACP receiver's id (default: all)")
    .action(async (id, options) => (await actions()).send(id, options));

  inShop(feed.command('status'))
    .description("show each scheduled feed's last run and its next")
    .action(async (options) => (await actions()).status(options));
}
