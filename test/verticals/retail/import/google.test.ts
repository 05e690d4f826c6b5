import { expect, test } from 'vitest';
import { fixture, lines, readProducts, refusalOf } from './product-file.ts';

const NAMESPACE = 'xmlns:g="http://base.google.com/ns/1.0"';
const rss = (...items: string[]) =>
  `<rss ${NAMESPACE}><channel>${items.map((item) => `<item>${item}</item>`).join('\n')}</channel></rss>`;
const mug = (price: string) => `<g:id>A</g:id><title>Mug</title><g:price>${price}</g:price>`;

test.each([
  ['google.tsv', 'google'],
  ['google-rss.xml', 'google-xml'],
])('%s gives each item as a variant', async (name, format) => {
  const file = await readProducts(await fixture(name));
  expect(file).toMatchObject({ format, skipped: [] });
  expect(file.products).toEqual([
    {
      id: 'TV-1',
      title: 'Cinéma 24" screen',
      description: 'Sharp & bright.',
      options: [],
      priceMinor: 115_900,
      sale: { priceMinor: 99_900, startsAt: new Date('2027-03-02T00:00Z'), endsAt: new Date('2027-03-04T00:00Z') },
      digital: false,
      url: 'https://shop.example/tv',
      imageUrl: 'https://shop.example/tv.jpg',
      brand: 'Acme',
      gtin: '4006381333931',
      category: 'Screens',
      availability: 'in_stock',
    },
    {
      id: 'JEANS-8',
      groupId: 'JEANS',
      title: 'Navy jeans - 8',
      options: [
        { name: 'Color', value: 'Navy' },
        { name: 'Size', value: '8' },
      ],
      priceMinor: 2950,
      stock: { units: 0 },
      availability: 'out_of_stock',
      digital: false,
    },
  ]);
});

test("an Atom entry is read by Google's namespace, whatever its prefix", async () => {
  const { products } = await readProducts(`
    <?xml version="1.0"?>
    <feed xmlns="http://www.w3.org/2005/Atom" xmlns:base="http://base.google.com/ns/1.0" xmlns:m="urn:media"><entry>
      <id>tag:shop.example,2027:1</id><base:id>A</base:id><m:title>A photo</m:title><title>Mug</title>
      <link rel="edit" href="https://shop.example/edit"/><link href="https://shop.example/mug"/>
      <summary>Blue</summary><base:price>5 USD</base:price>
    </entry></feed>`);
  expect(products).toEqual([
    {
      id: 'A',
      title: 'Mug',
      description: 'Blue',
      url: 'https://shop.example/mug',
      options: [],
      priceMinor: 500,
      availability: 'unknown',
      digital: false,
    },
  ]);
});

test('an item priced in another currency is skipped under its position', async () => {
  const { skipped } = await readProducts(rss(mug('5 USD'), mug('5.00 EUR')));
  expect(skipped).toEqual([
    { row: 2, skipped: 'price "5.00 EUR" is in EUR, but this shop sells in USD. Give the price in USD.' },
  ]);
});

test('preorders and backorders are untracked, and an unknown availability is not guessed', async () => {
  const states = ['preorder', 'backorder', 'available for order', 'out of stock', 'soon'];
  const { products, skipped } = await readProducts(
    lines('id,title,price,availability', ...states.map((state) => `A,Mug,5 USD,${state}`)),
  );
  expect(products.map(({ stock }) => stock)).toEqual([undefined, undefined, undefined, { units: 0 }]);
  expect(skipped).toEqual([{ row: 6, skipped: expect.stringContaining('availability "soon" is not an availability') }]);
});

test.each([
  ['is cut short', rss(mug('5 USD')).slice(0, -10), 'line 1 is malformed'],
  ['has crossed tags', rss(mug('5 USD'), '<title>Cup</g:id>'), 'line 2 (item 2) is malformed'],
  ['uses an entity of its own', `<!DOCTYPE rss [<!ENTITY p "5 USD">]>${rss(mug('&p;'))}`, 'undefined entity'],
  ['uses an external entity', `<!DOCTYPE rss [<!ENTITY p SYSTEM "price.txt">]>${rss(mug('&p;'))}`, 'undefined entity'],
  ['is a web page', '<html><body>Sign in</body></html>', 'starts with <html>'],
  ['nests without end', rss('<a>'.repeat(40)), 'nests more than 32 elements'],
  ['has a huge item', rss(mug('5'.repeat(1_200_000))), 'without ending an item'],
])('XML that %s is refused', async (_, contents, message) => {
  expect(await refusalOf(contents)).toContain(message);
});
