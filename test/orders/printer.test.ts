import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';

const thread = vi.hoisted(() => ({ filename: '' }));

vi.mock('piscina', async (original) => {
  const { Piscina } = await original();
  class WithTestPress extends Piscina {
    constructor(options) {
      super({ ...options, filename: thread.filename });
    }
  }
  return { Piscina: WithTestPress };
});

async function printerOf(source) {
  const folder = await mkdtemp(join(tmpdir(), 'tillgate-press-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  thread.filename = join(folder, 'press.mjs');
  await writeFile(thread.filename, source);
  vi.resetModules();
  return (await import('../../src/orders/papers/printer.ts')).print;
}

test('a PDF that ends the thread does not strand the one behind it', async () => {
  const print = await printerOf('export const paper = (text) => text || process.exit(1)');
  const [first, second] = await Promise.allSettled([print('paper', ''), print('paper', 'drawn')]);
  expect([first.status, String(second.value)]).toEqual(['rejected', 'drawn']);
});

test('a thread that cannot start fails each PDF with the cause, and the process goes on', async () => {
  const print = await printerOf('throw new Error("No fonts")');
  for (const text of ['one', 'two'])
    await expect(print('paper', text)).rejects.toMatchObject({ cause: { message: 'No fonts' } });
});
