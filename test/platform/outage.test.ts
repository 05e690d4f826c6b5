import { once } from 'node:events';
import { createServer } from 'node:net';
import { PrismaPg } from '@prisma/adapter-pg';
import pg from 'pg';
import { expect, onTestFinished, test } from 'vitest';
import { PrismaClient } from '../../src/platform/database/generated/client.ts';
import { isOutage } from '../../src/platform/database/outage.ts';

const fromPostgres = (code) => Object.assign(new pg.DatabaseError('Refused', 0, 'error'), { code });

test('a read that times out or waits too long for a lock is an outage, and a bad statement is not', () => {
  const errors = [new Error('Query read timeout'), fromPostgres('55P03'), fromPostgres('42601')];
  expect(errors.map(isOutage)).toEqual([true, true, false]);
});

/** Postgres's ErrorResponse. */
function refusing(code) {
  const fields = Buffer.from(`SFATAL\0C${code}\0MRefused\0\0`);
  return (socket) => socket.end(Buffer.concat([Buffer.from([0x45, 0, 0, 0, fields.length + 4]), fields]));
}

test.each([
  ['resets the connection', (socket) => socket.resetAndDestroy(), true],
  ['is starting up', refusing('57P03'), true],
  ['has too many connections', refusing('53300'), true],
  ['finds fault with the statement', refusing('42601'), false],
])('when Postgres %s, a raw query is judged like any other', async (_, answer, outage) => {
  const server = createServer((socket) => socket.once('data', () => answer(socket))).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  const prisma = new PrismaClient({
    adapter: new PrismaPg({ host: '127.0.0.1', port: server.address().port, user: 'test' }),
  });
  expect([await prisma.$queryRaw`SELECT 1`.catch(isOutage), await prisma.shop.count().catch(isOutage)]).toEqual([
    outage,
    outage,
  ]);
});
