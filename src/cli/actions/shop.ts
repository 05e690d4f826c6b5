import { constants, copyFile, readFile } from 'node:fs/promises';
import { shipped } from '../../platform/shipped.ts';
import { parseShopFile } from '../../shops/shop-file.ts';
import { AdminClient, type Options } from '../admin-client.ts';
import { explain } from '../files.ts';

export async function init(file: string): Promise<void> {
  await copyFile(shipped('assets/shop.yaml'), file, constants.COPYFILE_EXCL).catch(explain(file));
  console.log(`Wrote ${file}. Edit it, and then, with a server running:

  tillgate apply ${file}
  tillgate import products.csv
  tillgate keys create "My agent" --try`);
}

export async function apply(file: string, options: Options): Promise<void> {
  const document = parseShopFile(await readFile(file, 'utf8').catch(explain(file)), process.env);
  const client = new AdminClient(options);
  await client.call('PUT', `/shops/${encodeURIComponent(document.id)}`, document);
  console.log(`Applied the shop ${document.id} at ${client.url}.\nETag: ${client.lastEtag}`);
}
