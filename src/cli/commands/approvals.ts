import type { Command } from 'commander';
import { inShop, paged } from './options.ts';

const actions = () => import('../actions/approvals.ts');

export function declareApprovals(program: Command): void {
  const approvals = program.command('approvals').description('see and decide what waits for approval');

  paged(approvals.command('list', { isDefault: true }))
    .description('list approvals, newest first')
    .option('--status <status>', 'pending, approved, rejected, withdrawn or expired', 'pending')
    .action(async (options) => (await actions()).listApprovals(options));

  inShop(approvals.command('show <id>'))
    .description('show what is asked for, and why')
    .action(async (id, options) => (await actions()).showApproval(id, options));

  for (const decision of ['approve', 'reject']) {
    inShop(approvals.command(`${decision} <id>`))
      .description(`${decision} it; nothing is charged`)
      .option('--note <text>', 'for whoever asked')
      .action(async (id, options) => (await actions()).decide(id, decision, options));
  }
}
