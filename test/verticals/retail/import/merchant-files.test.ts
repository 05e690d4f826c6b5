import { describe, expect, test } from 'vitest';
import { openAirline } from '../../../support/airline.ts';
import { useSharedTillgate } from '../../../support/tillgate.ts';
import { lines, readProducts, refusalOf } from './product-file.ts';
import { buildWorkbook } from './workbook.ts';

const tillgate = useSharedTillgate();

const readStockUnits = async (file) => (await readProducts(file)).products.map(({ stock }) => stock?.units);

async function importIntoNewShop(file, query = '') {
  const shop = await tillgate.openShop();
  const { body } = await shop.admin('POST', `/products/import?${query}`, file, { 'content-type': 'text/csv' });
  return { shop, report: body, getProduct: async (id) => (await shop.admin('GET', `/products/${id}`)).body };
}

test.each(['Stock Qty', 'On hand', 'Qty in stock', 'inventory_quantity'])(
  'a column named %s is the stock',
  async (name) => {
    expect(await readStockUnits(lines(`id,title,price,${name}`, 'a,Item,10,0'))).toEqual([0]);
    expect(await readStockUnits(lines(`id,title,price,link,${name}`, 'a,Item,10,,0'))).toEqual([0]);
  },
);

test('the report names each ignored column and the product of each skipped row, and counts stock changes', async () => {
  const file = lines('id,title,price,stock,Bin,Min order', 'lamp,Lamp,25.00,9,A1,2', 'vase,Blue vase,free,1,,');
  expect((await importIntoNewShop(file)).report).toMatchObject({
    changed: 0,
    counted: 1,
    stock_changed: 1,
    ignored_columns: ['Bin', 'Min order'],
    skipped: [{ row: 3, product: 'vase: Blue vase' }],
  });
});

test('a column mapping settles a file with other names, and one that names no column is refused', async () => {
  const file = lines('Ref;Bezeichnung;price;VK;Menge', 'v1;Vase;3;7,50;2');
  const mapping = 'column=id=Ref&column=title=Bezeichnung&column=price=VK&column=stock=Menge';
  const { report, getProduct } = await importIntoNewShop(file, mapping);
  expect(report.ignored_columns).toEqual(['price']);
  expect(await getProduct('v1')).toMatchObject({ title: 'Vase', price: 750, stock: 2 });
  expect((await importIntoNewShop(file, 'column=id=Nummer')).report.message).toContain('names "Nummer"');
});

describe('a WooCommerce export', () => {
  test.each([
    'Typ,Artikelnummer,Name,Veröffentlicht,Lager,Regulärer Preis,Übergeordnetes Produkt,Attribut 1 Name,Attribut 1 Wert(e)',
    'Type,UGS,Nom,Publié,Stock,Tarif régulier,Parent,Nom de l’attribut 1,Valeur(s) de l’attribut 1',
    'Tipo,SKU,Nombre,Publicado,Inventario,Precio normal,Superior,Nombre del atributo 1,Valor(es) del atributo 1',
    "Tipo,COD,Nome,Pubblicato,Magazzino,Prezzo di listino,Genitore,Nome dell'attributo 1,Valore dell'attributo 1",
    'Type,SKU,Naam,Gepubliceerd,Voorraad,Reguliere prijs,Hoofd,Naam eigenschap 1,Waarde eigenschap 1',
  ])('is read with the header %s', async (header) => {
    const rows = ['variable,T,Cup,1,,,,Size,S', 'variation,T-S,Cup,1,4,"8,90",T,Size,S', 'simple,D,Draft,-1,1,2,,,'];
    expect(await readProducts(lines(header, ...rows))).toMatchObject({
      format: 'woocommerce',
      products: [{ id: 'T-S', title: 'Cup - S', priceMinor: 890, stock: { units: 4 } }],
      skipped: [{ withdraws: 'D' }],
    });
  });

  test('sells each value of an "any" attribute from one stock, and withdraws the variation without it', async () => {
    const header =
      'Type,SKU,Name,Stock,Regular price,Parent,Attribute 1 name,Attribute 1 value(s),Attribute 2 name,Attribute 2 value(s)';
    const file = lines(
      header,
      'variable,T,Tee,,,,Color,Red,Size,"S, M"',
      'variation,mug,Tee - Red,3,20,T,Color,Red,Size,',
    );
    const { shop, report, getProduct } = await importIntoNewShop(file);
    expect(report).toMatchObject({ added: 2, withdrawn: 1, skipped: [] });
    await shop.agent.buy({ items: { 'mug--s': 2 } });
    expect(await getProduct('mug--m')).toMatchObject({ options: [{ value: 'Red' }, { value: 'M' }], stock: 1 });
  });

  test('withdraws what is hidden, limits what is sold individually, and does not tax the zero rate', async () => {
    const { shop, report } = await importIntoNewShop(
      lines(
        'SKU,Name,Regular price,Visibility in catalog,Sold individually?,Tax class',
        'mug,Mug,2,hidden,0,',
        'print,Print,10,visible,1,zero-rate',
        'book,Book,10,search,0,reduced-rate',
      ),
    );
    expect(report).toMatchObject({
      withdrawn: 1,
      warnings: [{ row: 4, reason: expect.stringContaining('no rate for the tax class "reduced-rate"') }],
    });
    expect(JSON.stringify(await shop.agent.use('search_products', { query: 'mug' }))).not.toContain('"id":"mug"');
    expect(await shop.agent.open({ items: { print: 2 } })).toMatchObject({
      status: 'not_ready_for_payment',
      messages: [{ content: 'One order may have 1 of Print at most, and this has 2.' }],
    });
    expect((await shop.agent.buy({ items: { print: 1 } })).totals.at(-1)).toMatchObject({
      type: 'total',
      amount: 1500,
    });
  });
});

describe("a file's conventions", () => {
  test.each([
    ['a decimal comma below', 'a;A;5;1.200\nb;B;12,50;40', [40, 1200]],
    ['a decimal comma in the row', 'a;A;1.249,00;1.200', [1200]],
    ['both marks', 'a;A;5;1.200\nb;B;12,50;40\nc;C;3.25;1', [40, 1]],
    ['no mark', 'a;A;5;1.200', []],
  ])('read 1.200 by %s', async (_, rows, expected) => {
    expect(await readStockUnits(`id;title;price;stock\n${rows}\n`)).toEqual(expected);
  });

  test.each([
    ['12,50', 5],
    ['12.50', 5000],
    ['12', 5000],
  ])('read a count of 5,000 beside a price of %s as %i', async (price, expected) => {
    expect(await readStockUnits(`id;title;price;stock\na;A;${price};5,000\n`)).toEqual([expected]);
  });

  test.each([
    ['25/03/2027', '2027-02-01'],
    ['03/25/2027', '2027-01-02'],
    ['2027-03-25', undefined],
  ])('read 01/02/2027 beside %s as %s', async (evidence, expected) => {
    const file = lines('id,title,price,sale_price,sale_starts_at', 'a,A,5,4,01/02/2027', `b,B,5,4,${evidence}`);
    const product = (await readProducts(file)).products.find(({ id }) => id === 'a');
    expect(product?.sale.startsAt.toISOString().slice(0, 10)).toBe(expected);
  });
});

describe('a workbook', () => {
  test('gives the products of its first sheet, with the rows numbered as it shows them', async () => {
    const endsAt = new Date('2027-03-31T18:00:00Z');
    const header = ['id', 'title', 'price', 'stock', 'sale_price', 'sale_ends_at'];
    const file = buildWorkbook([['Prices'], [], header, ['007', 'Café, "large"', 19.99, 1200, 15, endsAt]]);
    expect((await readProducts(file)).rows).toMatchObject([
      {
        row: 4,
        product: { id: '007', title: 'Café, "large"', priceMinor: 1999, stock: { units: 1200 }, sale: { endsAt } },
      },
    ]);
  });

  test('is read as a flight schedule, with its times of day, and as a list of travellers', async () => {
    const shop = await openAirline(tillgate);
    const toTime = (hour) => new Date(Date.UTC(1899, 11, 30, hour));
    const header = 'flight,origin,destination,departs,arrives,days,aircraft,economy'.split(',');
    const schedule = buildWorkbook([header, ['TA77', 'BOM', 'GOI', toTime(6), toTime(7), 'daily', 'T1', 4000]]);
    expect((await shop.importSchedule(schedule)).body).toMatchObject({ imported: 1, skipped: [] });
    const travellers = buildWorkbook([
      ['email', 'name'],
      ['someone@example.com', 'Test Traveller'],
    ]);
    await shop.admin('POST', '/travellers/import', travellers, { 'content-type': 'application/octet-stream' });
    expect(await shop.list('travellers')).toMatchObject([{ email: 'someone@example.com' }]);
  });

  test.each(['<c t="e"><f>VLOOKUP(1)</f><v>#N/A</v></c>', '<c><f>1+1</f></c>', '<c><f>1+1</f><v /></c>'])(
    'does not read the count %s as blank',
    async (xml) => {
      const { rows } = await readProducts(
        buildWorkbook([
          ['id', 'title', 'price', 'stock'],
          ['a', 'A', 5, { xml }],
        ]),
      );
      expect(rows).toEqual([{ row: 2, skipped: expect.stringContaining('is not a stock count') }]);
    },
  );

  test('is refused if it unpacks to more than the limit', async () => {
    expect(await refusalOf(buildWorkbook([['id']], ' '.repeat(2 ** 26)))).toContain('64 MiB at most');
  });
});
