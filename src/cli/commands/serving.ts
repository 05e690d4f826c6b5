import cluster from 'node:cluster';
import type { Command } from 'commander';

const actions = () => import('../actions/serve.ts');

export function declareServing(program: Command): void {
  program
    .command('demo')
    .description('run a sandbox with demo shops and simulated payments')
    .action(async () => (await actions()).demo());

  program
    .command('serve')
    .description('run the server and its background work')
    .option('--workers <count>', 'processes to serve from: one for each core. Needs DATABASE_URL', Number, 1)
    .action(async ({ workers }) =>
      workers === 1 || cluster.isWorker
        ? (await actions()).serve()
        : (await import('../actions/workers.ts')).superviseWorkers(workers),
    );
}
