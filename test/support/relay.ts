import { once } from 'node:events';
import { connect, createServer } from 'node:net';

/** A TCP relay in front of a test server, so that a test can cut it off without touching the server itself. */
export async function startRelay(targetUrl) {
  const target = new URL(targetUrl);
  const sockets = new Set();
  const relay = {
    /** `up`, `down` (connections are cut) or `silent` (they are accepted and nothing comes back). */
    state: 'up',
    /** When set, the next reply to bytes that match this is lost, and its connection with it. */
    loseReplyTo: undefined,
    /** Called as that reply is lost. */
    onLoss: undefined,
    set(state) {
      relay.state = state;
      if (state !== 'silent') for (const socket of sockets) socket.destroy();
    },
    async close() {
      relay.set('down');
      await once(server.close(), 'close');
    },
  };
  const server = createServer((client) => {
    if (relay.state === 'down') return client.destroy();
    const upstream = connect(Number(target.port), target.hostname);
    let losing = false;
    for (const [socket, other] of [
      [client, upstream],
      [upstream, client],
    ]) {
      sockets.add(socket.setNoDelay());
      socket.on('error', () => {}).on('close', () => sockets.delete(socket) && other.destroy());
    }
    client.on('data', (bytes) => {
      if (relay.loseReplyTo?.test(bytes.toString('latin1'))) [losing, relay.loseReplyTo] = [true, undefined];
      if (relay.state === 'up') upstream.write(bytes);
    });
    // Postgres ends a reply with "ready for query" only once it has committed.
    upstream.on('data', (bytes) => {
      if (!losing) return client.write(bytes);
      if (!bytes.includes('Z\0\0\0\x05')) return;
      relay.onLoss?.();
      client.destroy();
    });
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  relay.url = Object.assign(new URL(targetUrl), { host: `127.0.0.1:${server.address().port}` }).href;
  return relay;
}
