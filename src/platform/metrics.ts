import cluster from 'node:cluster';
import { on } from 'node:events';
import { AggregatorRegistry, type Registry } from 'prom-client';
import { newId } from './ids.ts';

// A scrape reaches one worker, which asks the primary process for the sum over all of them.

const SUM_TIMEOUT_MS = 10_000;

interface Summing {
  scrape?: string;
  text?: string;
}

/** For the primary process. Answers the environment that tells a worker to ask it: another's cluster would not answer. */
export function sumWorkersMetrics(): NodeJS.ProcessEnv {
  const aggregator = new AggregatorRegistry();
  cluster.on('message', async (worker, { scrape }: Summing) => {
    if (scrape) worker.send({ scrape, text: await aggregator.clusterMetrics().catch(() => undefined) }, () => {});
  });
  return { TILLGATE_METRICS_SUMMED: '1' };
}

/** Answers how to read the whole server's metrics, given this process's. */
export function scraperOf(registry: Registry): () => Promise<string> {
  if (!process.env.TILLGATE_METRICS_SUMMED) return () => registry.metrics();
  AggregatorRegistry.setRegistries([registry]);
  // Making one is what has a worker answer the primary's questions.
  new AggregatorRegistry();
  return async () => {
    const scrape = newId('scrape');
    const replies = on(process, 'message', { signal: AbortSignal.timeout(SUM_TIMEOUT_MS) });
    process.send?.({ scrape });
    for await (const [reply] of replies as AsyncIterable<[Summing]>) {
      if (reply.scrape === scrape && reply.text !== undefined) return reply.text;
    }
    throw new Error('The primary process has gone');
  };
}
