// A payment provider that says yes, so that the benchmark measures the servers. It also takes order events.
// Takes PORT and DELAY_MS.
import { createServer } from 'node:http';

const delayMs = Number(process.env.DELAY_MS);
let count = 0;

createServer((request, response) => {
  let form = '';
  request.on('data', (chunk) => {
    form += chunk;
  });
  request.on('end', () => {
    const amount = Number(/\bamount=(\d+)/.exec(form)?.[1]);
    const intent = {
      id: `pi_${++count}`,
      object: 'payment_intent',
      status: 'succeeded',
      amount,
      amount_received: amount,
      currency: 'usd',
    };
    const answer = () => response.setHeader('content-type', 'application/json').end(JSON.stringify(intent));
    if (delayMs > 0) setTimeout(answer, delayMs);
    else answer();
  });
}).listen({ port: Number(process.env.PORT), host: '127.0.0.1', backlog: 4096 });
