import { sum } from '../../../src/core/money.ts';
import type { Answer } from '../../api/client.ts';
import { Card } from '../../parts/page.tsx';
import { Table } from '../../parts/table.tsx';
import { Facts, Stacked } from '../../parts/text.tsx';
import { joined, money } from '../../parts/words.ts';

export type Order = Answer<'GET {s}/orders/{id}'>;

/** What an order and a session have in common. */
type Sale = Order | Answer<'GET {s}/sessions/{id}'>;
type Line = Sale['line_items'][number];

function progressOf(line: Line): string {
  const { fulfilled_quantity: sent, refunded_quantity: refunded } = line as Partial<Order['line_items'][number]>;
  return joined([sent && `${sent} fulfilled`, refunded && `${refunded} refunded`]);
}

/** The total of each tax, by its label. */
function getTaxRows(taxes: Line['taxes'], currency: string): Record<string, string> {
  const totals = new Map<string, number>();
  for (const { name, percent, amount } of taxes) {
    const label = percent > 0 ? `${name} (${percent}%)` : name;
    if (amount > 0) totals.set(label, (totals.get(label) ?? 0) + amount);
  }
  return Object.fromEntries(Array.from(totals, ([label, amount]) => [label, money(amount, currency)]));
}

export function Lines({ sale }: { sale: Sale }) {
  const { line_items, shipping, discounts, currency, total } = sale;
  const lines: Line[] = line_items;
  const charges = shipping ? [...lines, shipping] : lines;
  const discount = sum(charges, (charge) => charge.discount);
  const taxes = charges.flatMap((charge) => charge.taxes);
  const refunded = 'refunded' in sale ? sale.refunded : 0;
  return (
    <Card title="Items">
      <Table
        label="Items"
        list={{ data: lines }}
        columns={[
          { name: 'Item', cell: (line) => <Stacked under={progressOf(line)}>{line.title}</Stacked> },
          { name: 'Quantity', kind: 'number', cell: ({ quantity }) => quantity },
          { name: 'Amount', kind: 'number', cell: ({ base_amount }) => money(base_amount, currency) },
        ]}
      />
      <div className="totals">
        <Facts
          of={{
            [`Shipping (${shipping?.title})`]: shipping && money(shipping.base_amount, currency),
            [joined(['Discount', ...discounts])]: discount > 0 && money(-discount, currency),
            ...getTaxRows(taxes, currency),
            Total: <strong>{money(total, currency)}</strong>,
            Refunded: refunded > 0 && money(-refunded, currency),
          }}
        />
      </div>
    </Card>
  );
}

export const contactOf = ({
  buyer = {},
  recipient = {},
  address = {},
}: Pick<Sale, 'buyer' | 'recipient' | 'address'>) => ({
  name: joined([buyer.first_name, buyer.last_name], ' ') || joined([buyer.full_name ?? recipient.name ?? address.name]),
  email: joined([buyer.email ?? recipient.email]),
});

export function Buyer({ sale }: { sale: Sale }) {
  const { buyer = {}, recipient = {}, address = {}, notes } = sale;
  const { name, email } = contactOf(sale);
  const town = joined([address.city, address.state, address.postal_code], ' ');
  const facts = {
    Name: name,
    Email: email,
    Phone: joined([buyer.phone_number ?? recipient.phone_number]),
    Address: joined([address.name, address.line_one, address.line_two, town, address.country], '\n'),
    Notes: notes,
  };
  return (
    <Card title="Buyer">
      {Object.values(facts).some(Boolean) ? (
        <Facts of={facts} />
      ) : (
        <p className="soft">The agent has not said who it is for.</p>
      )}
    </Card>
  );
}
