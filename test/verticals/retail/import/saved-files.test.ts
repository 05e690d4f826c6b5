import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { lines, readProducts, refusalOf } from './product-file.ts';

const CLEAN = lines('id,title,price,stock', 'A,Café – €,12.50,4', 'B,24" screen,1249.00,');
const PACKED = gzipSync(Array.from({ length: 1000 }, (_, n) => `A${n},Mug,${n * n}`).join('\n'));
const PRODUCTS = [
  { id: 'A', title: 'Café – €', options: [], priceMinor: 1250, stock: { units: 4 }, digital: false },
  { id: 'B', title: '24" screen', options: [], priceMinor: 124_900, digital: false },
];

test.each<[string, string | Uint8Array]>([
  ['a byte-order mark', `\uFEFF${CLEAN}`],
  ['UTF-16 and tabs', Buffer.from(`\uFEFF${CLEAN.replaceAll(',', '\t')}`, 'utf16le')],
  ['big-endian UTF-16', Buffer.from(`\uFEFF${CLEAN}`, 'utf16le').swap16()],
  ['UTF-16 without a byte-order mark', Buffer.from(CLEAN, 'utf16le')],
  ['Windows-1252', Buffer.from(CLEAN.replace('–', '\x96').replace('€', '\x80'), 'latin1')],
  ['decomposed accents', CLEAN.normalize('NFD')],
  ['CRLF', CLEAN.replaceAll('\n', '\r\n')],
  ['CR', CLEAN.replaceAll('\n', '\r')],
  ['no final line break', CLEAN.trimEnd()],
  ['a sep= line, semicolons and decimal commas', `sep=;\n${CLEAN.replaceAll(',', ';').replaceAll('.', ',')}`],
  ['a title and empty rows', `Price list, spring\n\n${CLEAN.replace('\nB', '\n,,,\n\nB')}`],
  ['a header in capitals', CLEAN.replace('id,title,price', ' ID , Title,PRICE ')],
  ['empty columns at the end', CLEAN.replaceAll('\n', ',,\n')],
  ['trailing cells left off', CLEAN.replace(',\n', '\n')],
])('a file saved with %s reads like the clean one', async (_, contents) => {
  expect(await readProducts(contents)).toMatchObject({ products: PRODUCTS, skipped: [] });
});

test.each(['Café', 'é', '£', 'Größe', 'Bob’s', '½', 'ñ', '日本', '😀', '₹', 'Ёж'])(
  'a small UTF-8 file whose only unusual text is %s keeps it',
  async (title) => {
    expect((await readProducts(lines('id,title,price', `A,${title},5`))).products[0]?.title).toBe(title);
  },
);

test.each(['utf-8', 'windows-1252'])(
  'an accent that first appears a megabyte into a %s file is kept',
  async (encoding) => {
    const contents = `id,title,price\n${`A,${'plain '.repeat(80)},5\n`.repeat(2200)}Z,Café,5\n`;
    expect(
      (await readProducts(Buffer.from(contents, encoding === 'utf-8' ? 'utf8' : 'latin1'))).products.at(-1)?.title,
    ).toBe('Café');
  },
);

test('a character set named inside a description does not change how a UTF-8 file is read', async () => {
  const { products } = await readProducts(
    lines('id,title,price,description', 'A,Café,5,<meta charset=windows-1252>Hot'),
  );
  expect(products).toMatchObject([{ title: 'Café', description: 'Hot' }]);
});

test('rows are numbered as a spreadsheet shows them', async () => {
  const { rows } = await readProducts(lines('Spring', 'id,title,price', 'A,"Two\nlines",5', '', 'B,Cup,x'));
  expect(rows.map(({ row }) => row)).toEqual([3, 5]);
});

test('an unquoted decimal comma skips the row rather than halve its price', async () => {
  const { rows } = await readProducts(lines('id,title,price', 'A,Mug,19,99'));
  expect(rows).toEqual([{ row: 2, skipped: expect.stringContaining("more cells than the header's 3") }]);
});

test('a last row that stops partway is skipped', async () => {
  const { skipped } = await readProducts('id,title,price,stock\nA,Mug,19.99,4\nB,Cup,1');
  expect(skipped).toEqual([{ row: 3, skipped: expect.stringContaining('ends in the middle of this row') }]);
});

test.each<[string, string | Uint8Array, string]>([
  ['is empty', ' \n', 'The file is empty'],
  ['is a workbook', Buffer.concat([Buffer.from('PK\x03\x04'), PACKED]), 'as "CSV UTF-8"'],
  ['is compressed', PACKED, 'not a text file'],
  ['lacks a column', lines('id,title,cost', 'A,Mug,5'), 'The header lacks price: row 1 has "id, title, cost"'],
  ['repeats a column', lines('id,title,price,Price', 'A,Mug,5,6'), 'two columns named "price"'],
  ['is cut inside a quoted cell', `${CLEAN}C,"Half a tit`, 'Row 4 opens a quote'],
  ['leaves a quote open above another', lines('id,title,price', 'A,"Mug,5', 'B,"Cup",6'), 'Row 2 opens a quote'],
  ['has a huge cell', `${CLEAN}C,"${'x\n'.repeat(600_000)}",5`, 'Row 4 is longer than 1000000 characters'],
  ['has a huge number of cells', CLEAN + ','.repeat(1_200_000), 'Row 4 is longer than 1000000 characters'],
])('a file that %s is refused', async (_, contents, message) => {
  expect(await refusalOf(contents)).toContain(message);
});
