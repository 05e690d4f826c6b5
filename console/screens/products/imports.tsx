import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import { plural } from '../../../src/core/words.ts';
import type { Answer, Item } from '../../api/client.ts';
import { useList, useWrite } from '../../api/hooks.ts';
import { Peek } from '../../parts/dialog.tsx';
import { Dropzone } from '../../parts/dropzone.tsx';
import { Field, Tick } from '../../parts/form.tsx';
import { Card, Page } from '../../parts/page.tsx';
import { Empty, Notice } from '../../parts/states.tsx';
import { type Column, Table, useSlices } from '../../parts/table.tsx';
import { Badge, When } from '../../parts/text.tsx';
import { count, sentence } from '../../parts/words.ts';
import { useMay } from '../../shell/shop.ts';
import { PRODUCT_TABS } from './products.tsx';

type ReportBody = Answer<'POST {s}/products/import'> & { skipped_count?: number };

function Report({ report }: { report: ReportBody }) {
  const { imported, added, changed, withdrawn, sold_since, skipped, warnings } = report;
  const { skipped_count = skipped.length, stock_changed = 0, superseded, counted, ignored_columns = [] } = report;
  const remarks = useSlices([
    ...skipped.map((remark) => ({ ...remark, status: 'skipped', tone: 'bad' as const })),
    ...warnings.map((remark) => ({ ...remark, status: 'imported', tone: 'warn' as const })),
  ]);
  return (
    <>
      <Notice tone={skipped_count > 0 ? 'warn' : 'good'}>
        <strong>Imported {plural(imported, 'product')}</strong>: {count(added)} added, {count(changed)} changed and{' '}
        {count(withdrawn)} withdrawn. {skipped_count > 0 && `Skipped ${plural(skipped_count, 'row')}.`}{' '}
        {sold_since > 0 &&
          `Took off ${plural(sold_since, 'unit')} sold and not yet shipped, or shipped since the file was made.`}{' '}
        {stock_changed > 0 && `Changed the stock of ${plural(stock_changed, 'product')}.`}{' '}
        {superseded > 0 && `Skipped ${plural(superseded, 'count')} older than the shop's.`}{' '}
        {counted === 0 && 'The file has no stock counts, so products that the shop had keep theirs.'}
      </Notice>
      {ignored_columns.length > 0 && <p className="soft">Columns ignored: {ignored_columns.join(', ')}</p>}
      {skipped.length + warnings.length > 0 && (
        <Table
          label="Rows to mend"
          list={remarks}
          columns={[
            { name: 'Row', cell: ({ row }) => row },
            { name: 'Product', cell: ({ product }) => product },
            { name: 'Outcome', cell: ({ status, tone }) => <Badge status={status} tone={tone} /> },
            { name: 'What to mend', cell: ({ reason }) => reason },
          ]}
        />
      )}
    </>
  );
}

function Upload() {
  const send = useWrite();
  const [withdraw, setWithdraw] = useState(false);
  const [isCurrent, setIsCurrent] = useState(false);
  const [isAvailable, setIsAvailable] = useState(false);
  const [mapping, setMapping] = useState('');
  const upload = useMutation({
    mutationFn: (file: File) =>
      send('POST {s}/products/import', {
        query: {
          modified_at: new Date(file.lastModified).toISOString(),
          missing: withdraw ? 'withdraw' : 'keep',
          as_of: isCurrent ? 'now' : undefined,
          count_type: isAvailable ? 'available' : 'on_hand',
          column: mapping.split('\n').filter((line) => line.trim()),
        },
        body: file,
      }),
  });
  const label = upload.isPending ? `Importing ${upload.variables.name}…` : 'Drop a product file here, or choose one';
  return (
    <Card>
      <Tick
        label="Withdraw products that the file does not list"
        onChange={({ target }) => setWithdraw(target.checked)}
      />
      <Tick
        label="Its counts are current, even those that have not changed"
        onChange={({ target }) => setIsCurrent(target.checked)}
      />
      <Tick label="Its counts already leave out sold units" onChange={({ target }) => setIsAvailable(target.checked)} />
      <details>
        <summary>Its columns have other names</summary>
        <Field
          name="columns"
          label="Column names"
          hint="One on each line, such as price=Cost"
          lines={3}
          onChange={({ target }) => setMapping(target.value)}
        />
      </details>
      <Dropzone label={label} busy={upload.isPending} take={upload.mutate}>
        A CSV or .xlsx file with id, title and price, or an export from Shopify, WooCommerce or Google Merchant Center
      </Dropzone>
      {upload.error && <Notice tone="bad">{upload.error.message}</Notice>}
      <div className="stack" role="status">
        {upload.data && <Report report={upload.data} />}
      </div>
    </Card>
  );
}

const COLUMNS: Column<Item<'GET {s}/imports'>>[] = [
  { name: 'Started', cell: (run) => <When at={run.started_at} /> },
  { name: 'Status', cell: (run) => <Badge status={run.status} /> },
  {
    name: 'Source',
    kind: 'minor',
    cell: ({ source, report }) => `${sentence(source)}${report ? ` (${report.format})` : ''}`,
  },
  {
    name: 'Outcome',
    cell: ({ report, error }) =>
      report ? `${count(report.imported)} imported, ${count(report.skipped_count)} skipped` : error?.message,
  },
  {
    name: 'Report',
    kind: 'actions',
    cell: ({ report }) =>
      report && (
        <Peek label="Report" title="Import report">
          <Report report={report} />
        </Peek>
      ),
  },
];

export const Imports = () => (
  <Page title="Products" tabs={PRODUCT_TABS}>
    {useMay('operator') && <Upload />}
    <Card title="Earlier imports">
      <Table
        label="Imports"
        list={useList('GET {s}/imports')}
        columns={COLUMNS}
        empty={<Empty title="No imports yet" />}
      />
    </Card>
  </Page>
);
