import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';

/** Below the range that systems hand out by themselves, so that it is still free after its owner has been killed. */
export async function lastingPort() {
  const port = randomInt(20_000, 30_000);
  const probe = createServer().listen(port, '127.0.0.1');
  try {
    await once(probe, 'listening');
  } catch (error) {
    if (error.code === 'EADDRINUSE') return lastingPort();
    throw error;
  }
  await once(probe.close(), 'close');
  return port;
}
