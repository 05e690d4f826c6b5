import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Item } from '../../api/client.ts';
import { useList, useWrite } from '../../api/hooks.ts';
import { EditAction } from '../../parts/edit-action.tsx';
import { typed } from '../../parts/entries.ts';
import { SearchBox, useFilter, useSettled } from '../../parts/filters.tsx';
import { AmountField, Field, Tick } from '../../parts/form.tsx';
import { Card, Page } from '../../parts/page.tsx';
import { Empty, NoMatch } from '../../parts/states.tsx';
import { type Column, Table } from '../../parts/table.tsx';
import { Badge, Stacked } from '../../parts/text.tsx';
import { joined, money } from '../../parts/words.ts';
import { useMay } from '../../shell/shop.ts';
import { AvailableStock, CommittedStock } from './stock.tsx';

type Product = Item<'GET {s}/products'>;

export const PRODUCT_TABS = { '/products': 'Catalogue', '/products/imports': 'Imports' };

const ProductInputs = ({ price, regular_price, stock, on_hand, committed, active, currency }: Product): ReactNode => (
  <>
    <p className="soft">
      Only what you change is saved. Leave a field blank to keep it as it is.
      {price < regular_price && ' A new price ends the sale.'}
    </p>
    <div className="pair">
      <AmountField name="price" label="Price" currency={currency} placeholder={typed(price, currency)} />
      <Field
        name="stock"
        label="Units on hand"
        inputMode="numeric"
        placeholder={String(on_hand ?? 'Not tracked')}
        hint={committed > 0 ? `Count the ${committed} sold and not yet shipped too.` : undefined}
      />
    </div>
    {stock !== null && <Tick name="untracked" label="Stop tracking its stock" />}
    <Tick name="active" label="Agents can buy it" defaultChecked={active} />
  </>
);

const selectProductFields = ({ price, regular_price, currency, stock, active }: Product): Record<string, unknown> => ({
  Price: money(price, currency),
  'Regular price': money(regular_price, currency),
  Stock: stock ?? 'Not tracked',
  'Agents can buy it': active ? 'Yes' : 'No',
});

function Edit({ product: { id, title } }: { product: Product }) {
  const send = useWrite();
  return (
    <EditAction
      label="Edit"
      title={title}
      confirm="Save"
      route="GET {s}/products/{id}"
      at={[id]}
      selectFields={selectProductFields}
      // Only what was touched is sent: a price ends a sale, and a stock count would undo what has sold meanwhile.
      save={(entries, { active, currency }, headers) =>
        send('PATCH {s}/products/{id}', {
          at: [id],
          headers,
          body: {
            price: entries.amount('price', currency),
            stock: entries.ticked('untracked') ? null : entries.whole('stock'),
            active: entries.ticked('active') === active ? undefined : !active,
          },
        })
      }
      done={`${title} is saved.`}
    >
      {(product) => <ProductInputs {...product} />}
    </EditAction>
  );
}

function statusOf({ active, stock }: Product): string {
  if (!active) return 'withdrawn';
  return stock === 0 ? 'sold_out' : 'active';
}

const COLUMNS: Column<Product>[] = [
  {
    name: 'Product',
    cell: ({ id, title, options }) => (
      <Stacked under={joined([id, ...options.map(({ name, value }) => `${name}: ${value}`)])}>
        <strong>{title}</strong>
      </Stacked>
    ),
  },
  { name: 'Status', kind: 'minor', cell: (product) => <Badge status={statusOf(product)} /> },
  {
    name: 'Price',
    kind: 'number',
    cell: ({ price, regular_price, currency }) => (
      <Stacked under={price < regular_price && `was ${money(regular_price, currency)}`}>
        {money(price, currency)}
      </Stacked>
    ),
  },
  { name: 'Available', kind: 'number', cell: (product) => <AvailableStock {...product} /> },
  { name: 'Unshipped', kind: 'minor number', cell: (product) => <CommittedStock {...product} /> },
  { name: 'Actions', kind: 'actions', cell: (product) => <Edit product={product} /> },
];

export function Products() {
  const [search, setSearch] = useFilter('q');
  const query = useSettled(search);
  const list = useList('GET {s}/products', { query: { query } });
  const importing = useMay('operator') && (
    <Link className="button primary" href="/products/imports">
      Import a file
    </Link>
  );
  const empty = <Empty title="No products yet">Import a CSV, or an export from Shopify, WooCommerce or Google.</Empty>;
  return (
    <Page title="Products" tabs={PRODUCT_TABS} actions={importing}>
      <div className="row">
        <SearchBox label="Search products" value={search} onChange={setSearch} />
      </div>
      <Card>
        <Table label="Products" list={list} columns={COLUMNS} empty={query ? <NoMatch /> : empty} />
      </Card>
    </Page>
  );
}
