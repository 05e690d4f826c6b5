import type { ReactElement } from 'react';
import { exponentOf } from '../../../src/core/money.ts';
import { plural } from '../../../src/core/words.ts';
import { ColumnChart } from '../../parts/column-chart.tsx';
import { Table, useSlices } from '../../parts/table.tsx';
import { money } from '../../parts/words.ts';
import type { Overview } from './home.tsx';

const dayName = (day: string) =>
  new Date(day).toLocaleDateString([], { month: 'short', day: 'numeric', timeZone: 'UTC' });

/** For the axis only, where "$1.2K" is as exact as it needs to be. */
const roughly = (amountMinor: number, currency: string) =>
  (amountMinor / 10 ** exponentOf(currency)).toLocaleString(currency === 'inr' ? 'en-IN' : 'en', {
    style: 'currency',
    currency,
    notation: 'compact',
    maximumSignificantDigits: 3,
  });

export function SalesChart({ sales: { days }, currency, time_zone }: Overview): ReactElement {
  return (
    <>
      <ColumnChart
        label="Net sales by day. The arrow keys move between days."
        formatTick={(amountMinor) => roughly(amountMinor, currency)}
        columns={days.map(({ day, net, orders }) => ({
          label: dayName(day),
          value: net,
          valueText: money(net, currency),
          detail: `${dayName(day)}, ${plural(orders, 'order')}`,
        }))}
      />
      <details>
        <summary>As a table</summary>
        <Table
          label="Sales by day"
          list={useSlices(days.toReversed())}
          columns={[
            { name: `Day (${time_zone})`, cell: ({ day }) => dayName(day) },
            { name: 'Orders', kind: 'number', cell: ({ orders }) => orders },
            { name: 'Refunded', kind: 'minor number', cell: ({ refunded }) => money(refunded, currency) },
            { name: 'Net', kind: 'number', cell: ({ net }) => money(net, currency) },
          ]}
        />
      </details>
    </>
  );
}
