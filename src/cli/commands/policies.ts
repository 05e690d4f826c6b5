import type { Command } from 'commander';
import { addIfMatchOption, inShop, paged } from './options.ts';

const actions = () => import('../actions/policies.ts');

export function declarePolicies(program: Command): void {
  const policy = program.command('policy').description('save, try, promote and roll back spending policies');

  paged(policy.command('list', { isDefault: true }))
    .description('list policies, with the versions in force')
    .action(async (options) => (await actions()).listPolicies(options));

  inShop(policy.command('show <id>'))
    .description('show a policy and its versions')
    .action(async (id, options) => (await actions()).show(id, options));

  addIfMatchOption(inShop(policy.command('save <id> <file>')))
    .description('save a new version from a YAML or JSON file, and make it live')
    .option('--new', 'fail if the policy exists')
    .option('--draft', 'bind nobody yet')
    .option('--trial <credential...>', 'give it only to these keys and grants')
    .action(async (id, file, options) => (await actions()).save(id, file, options));

  inShop(policy.command('replay <id> [version]'))
    .description('say which recent sessions a version (default: the newest) would have judged otherwise')
    .option('--days <count>', 'how far back, up to 90 (default: 30)')
    .option('--limit <count>', 'how many sessions, up to 1000 (default: 200)')
    .action(async (id, version, options) => (await actions()).replay(id, version, options));

  addIfMatchOption(inShop(policy.command('trial <id> <version> <credential...>')))
    .description('give a version to some keys and grants first')
    .action(async (id, version, credentials, options) => (await actions()).trial(id, version, credentials, options));

  addIfMatchOption(inShop(policy.command('promote <id> [version]')))
    .description('make a version live (default: the one on trial, or the newest)')
    .action(async (id, version, options) => (await actions()).promote(id, version, options));

  addIfMatchOption(inShop(policy.command('rollback <id>')))
    .description('end the trial, or else bring back the version that was live before')
    .action(async (id, options) => (await actions()).rollBack(id, options));
}
