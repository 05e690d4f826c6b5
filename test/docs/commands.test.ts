import { mkdtemp, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, inject, it } from 'vitest';
import { openDemo } from '../support/demo.ts';
import { ADMIN_KEY, newInstallation, onPostgres } from '../support/installation.ts';
import { PAGES } from './pages.ts';
import { READERS } from './readers.ts';
import { typeInto } from './terminal.ts';

const TYPED = PAGES.filter(({ script }) => script);

describe.skipIf(onPostgres)("the docs' commands, beside the demo", { timeout: 180_000 }, () => {
  let demo: Awaited<ReturnType<typeof openDemo>>;
  let dataDir: string;
  beforeAll(async () => {
    const { env } = await newInstallation();
    dataDir = env.TILLGATE_DATA_DIR;
    demo = await openDemo({ ...env, REDIS_URL: undefined });
  });
  afterAll(() => demo?.stop());

  it('have a reader for every page that shows some, and for no other', () => {
    expect(Object.keys(READERS).sort()).toEqual(TYPED.map(({ path }) => path).sort());
  });

  it.for(TYPED)('work as $path shows them', async ({ path, blocks, script }) => {
    const { shop, files, env, standIns = {}, meanwhile, sees } = await READERS[path](demo);
    const filled = (text) => Object.entries(standIns).reduce((all, [from, to]) => all.replaceAll(from, () => to), text);
    const shown = blocks.filter(({ file }) => file).map(({ file, text }) => [file, `${filled(text)}\n`]);
    const cwd = await mkdtemp(join(inject('scratch'), 'docs-'));
    for (const [name, text] of [
      ...shown,
      ...Object.entries({ ...files, ...(shop && { 'shop.yaml': `id: ${shop}` }) }),
    ]) {
      await writeFile(join(cwd, name), text);
    }
    const settings = { TILLGATE_DATA_DIR: dataDir, TILLGATE_ADMIN_KEY: ADMIN_KEY, ...env };
    const [printed] = await Promise.all([typeInto(cwd, filled(script), settings), meanwhile]);
    for (const expected of sees) expect(printed).toMatch(expected);
  });
});
