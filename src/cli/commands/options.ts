import type { Command } from 'commander';

export const remote = (command: Command) =>
  command.option('--url <url>', 'the server (default: TILLGATE_URL, or the one on this machine)');

export const inShop = (command: Command) =>
  remote(command)
    .option('--shop <id>', 'the shop (default: the one in ./shop.yaml, or the only one)')
    .option('--json', 'print JSON');

export const addIfMatchOption = (command: Command): Command =>
  command.option('--if-match <etag>', 'fail, and save nothing, if it has changed since it had this ETag');

export const paged = (command: Command) =>
  inShop(command)
    .option('--limit <count>', 'rows to show, up to 1000 (default: 100)')
    .option('--cursor <cursor>', 'where to go on from');
