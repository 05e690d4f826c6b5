import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import type { Answer, Body, Failure } from '../../api/client.ts';
import { useWrite } from '../../api/hooks.ts';
import { Action } from '../../parts/action.tsx';
import { type Entries, typed } from '../../parts/entries.ts';
import { AmountField, Field, Tick } from '../../parts/form.tsx';
import { Notice } from '../../parts/states.tsx';
import { money } from '../../parts/words.ts';
import type { Order } from './sale.tsx';

type Line = Order['line_items'][number];
type Stage = Body<'POST {s}/orders/{id}/fulfillments'>['status'];

/** An input for a number of units of one line. */
interface QuantityField {
  name: string;
  label: string;
  hint: string;
  lineItem: { id: string; shipped?: boolean };
}

/** A line that has both shipped and unshipped units to refund gets a field for each kind. */
function getRefundFields({ id, title, quantity, refunded_quantity, unshipped_quantity }: Line): QuantityField[] {
  const refundable = quantity - refunded_quantity;
  if (refundable === 0) return [];
  if (unshipped_quantity === 0 || unshipped_quantity === refundable)
    return [{ name: id, label: title, hint: `Up to ${refundable}`, lineItem: { id } }];
  return [
    {
      name: `${id} shipped`,
      label: `${title}, shipped`,
      hint: `Up to ${refundable - unshipped_quantity}`,
      lineItem: { id, shipped: true },
    },
    {
      name: `${id} unshipped`,
      label: `${title}, not shipped`,
      hint: `Up to ${unshipped_quantity}. These will not be sent.`,
      lineItem: { id, shipped: false },
    },
  ];
}

const getFulfillmentField = ({ id, title, quantity }: Line): QuantityField => ({
  name: id,
  label: title,
  hint: `Of ${quantity}`,
  lineItem: { id },
});

/** Returns undefined if every field is blank or 0. */
function readLineItems(entries: Entries, fields: QuantityField[]) {
  const lineItems = fields
    .map(({ name, lineItem }) => ({ ...lineItem, quantity: entries.whole(name) ?? 0 }))
    .filter(({ quantity }) => quantity > 0);
  return lineItems.length > 0 ? lineItems : undefined;
}

const QuantityFields = ({ fields }: { fields: QuantityField[] }) => (
  <div className="pair">
    {fields.map(({ name, label, hint }) => (
      <Field key={name} name={name} label={label} hint={hint} inputMode="numeric" placeholder="0" />
    ))}
  </div>
);

interface ScopeProps {
  legend: string;
  /** The label of the default choice, and then of the choice by line. */
  labels: [string, string];
  byLine: boolean;
  setByLine: (byLine: boolean) => void;
}

const Scope = ({ legend, labels, byLine, setByLine }: ScopeProps) => (
  <fieldset>
    <legend className="unseen">{legend}</legend>
    <Tick type="radio" name="by" value="order" label={labels[0]} checked={!byLine} onChange={() => setByLine(false)} />
    <Tick type="radio" name="by" value="line" label={labels[1]} checked={byLine} onChange={() => setByLine(true)} />
  </fieldset>
);

const isByLine = (entries: Entries): boolean => entries.text('by') === 'line';

const HOLD_REASONS = {
  disputed: 'The payment has an open or lost dispute, so the unshipped items are on hold.',
  refunded: 'The order is fully refunded, so the unshipped items are on hold.',
};

export const HoldNotice = ({ order: { fulfillment_hold } }: { order: Order }) =>
  fulfillment_hold && <Notice tone="warn">{HOLD_REASONS[fulfillment_hold]}</Notice>;

const RefundFailure = ({ children }: { children: ReactNode }) => (
  <Notice tone="bad">
    {children} To send the refund again, open its case in the <Link href="/desk">exception desk</Link>.
  </Notice>
);

const Reason = () => <Field name="reason" label="Reason (optional)" maxLength={500} />;

function RefundFields({ order: { line_items, refundable, currency, shipping } }: { order: Order }) {
  const [byLine, setByLine] = useState(false);
  return (
    <>
      <Scope
        legend="What to refund"
        labels={['An amount', 'What some items paid, with their tax']}
        byLine={byLine}
        setByLine={setByLine}
      />
      {byLine ? (
        <>
          <QuantityFields fields={line_items.flatMap(getRefundFields)} />
          {shipping && <Tick name="shipping" label="Refund the shipping too" />}
          <Tick name="restock" label="Put the units back on sale" />
        </>
      ) : (
        <AmountField
          name="amount"
          label="Amount"
          currency={currency}
          initial={typed(refundable, currency)}
          hint={`Up to ${money(refundable, currency)}`}
          required
        />
      )}
      <Reason />
    </>
  );
}

function refundIn(entries: Entries, { line_items, currency }: Order): Body<'POST {s}/orders/{id}/refunds'> {
  const reason = entries.text('reason');
  if (!isByLine(entries)) return { amount: entries.amount('amount', currency), reason };
  const [units, shipping] = [readLineItems(entries, line_items.flatMap(getRefundFields)), entries.ticked('shipping')];
  if (!units && !shipping) entries.refuse('', 'Say how many of an item to refund.');
  return { line_items: units, shipping, restock: entries.ticked('restock'), reason };
}

const REFUND_STATES = { succeeded: 'is refunded', pending: 'is on its way back', failed: 'could not be refunded' };

function Refund({ order }: { order: Order }) {
  const send = useWrite();
  return (
    <Action
      label="Refund"
      offered={order.refundable > 0}
      submit={(entries) => send('POST {s}/orders/{id}/refunds', { at: [order.id], body: refundIn(entries, order) })}
      done={({ amount, status }) => {
        const message = `${money(amount, order.currency)} ${REFUND_STATES[status]}.`;
        return status === 'failed' ? <RefundFailure>{message}</RefundFailure> : message;
      }}
    >
      <RefundFields order={order} />
    </Action>
  );
}

function FulfillmentFields({ order }: { order: Order }) {
  const [byLine, setByLine] = useState(false);
  return (
    <>
      <HoldNotice order={order} />
      <Field
        name="status"
        label="Mark as"
        options={['processing', 'shipped', 'delivered']}
        initial={order.status === 'shipped' ? 'delivered' : 'shipped'}
      />
      <Scope
        legend="What to mark"
        labels={['Everything that is left', 'Only some of the items']}
        byLine={byLine}
        setByLine={setByLine}
      />
      {byLine && <QuantityFields fields={order.line_items.map(getFulfillmentField)} />}
      <div className="pair">
        <Field name="carrier" label="Carrier (optional)" />
        <Field name="tracking_number" label="Tracking number (optional)" />
      </div>
      <Field name="tracking_url" label="Tracking link (optional)" type="url" />
      {order.fulfillment_hold && <Tick name="force" label="Send them despite the hold" />}
    </>
  );
}

function readFulfillment(entries: Entries, { line_items }: Order): Body<'POST {s}/orders/{id}/fulfillments'> {
  const lineItems = readLineItems(entries, line_items.map(getFulfillmentField));
  if (isByLine(entries) && !lineItems) entries.refuse('', 'Enter a quantity above 0 for at least one item.');
  return {
    status: entries.required<Stage>('status'),
    line_items: lineItems,
    carrier: entries.text('carrier'),
    tracking_number: entries.text('tracking_number'),
    tracking_url: entries.text('tracking_url'),
    force: entries.ticked('force'),
  };
}

function Fulfil({ order }: { order: Order }) {
  const { id, status, booking } = order;
  const send = useWrite();
  const submitEntries = (entries: Entries) =>
    send('POST {s}/orders/{id}/fulfillments', { at: [id], body: readFulfillment(entries, order) }).catch(
      (error: Failure) => {
        // The API's message names its own parameter, which this dialog shows as a checkbox.
        if (error.field === 'force')
          entries.refuse('', 'The order is on hold. Tick "Send them despite the hold" to go ahead.');
        throw error;
      },
    );
  const offered = !booking && status !== 'delivered' && status !== 'canceled';
  return (
    <Action label="Fulfil" look="primary" offered={offered} submit={submitEntries} done="The order is updated.">
      <FulfillmentFields order={order} />
    </Action>
  );
}

/** Cancelling reserves all that is refundable, so an amount is left only if its refund failed. */
function describeCancellation({ refundable, refunds, currency }: Answer<'POST {s}/orders/{id}/cancel'>): ReactNode {
  if (refundable > 0)
    return (
      <RefundFailure>The order is canceled, but {money(refundable, currency)} could not be refunded.</RefundFailure>
    );
  const isRefundPending = refunds.some(({ status }) => status === 'pending');
  return isRefundPending ? 'The order is canceled. Its refund is still pending.' : 'The order is canceled.';
}

function Cancel({ order: { id, status, refundable, currency, booking } }: { order: Order }) {
  const send = useWrite();
  const submitEntries = (entries: Entries) =>
    send('POST {s}/orders/{id}/cancel', {
      at: [id],
      body: { restock: entries.ticked('restock'), reason: entries.text('reason') },
    });
  const offered = status === 'confirmed' || status === 'processing';
  return (
    <Action
      label="Cancel order"
      title="Cancel this order?"
      look="danger"
      offered={offered}
      submit={submitEntries}
      done={describeCancellation}
    >
      <p>The buyer gets {money(refundable, currency)} back. This cannot be undone.</p>
      <Tick name="restock" label={`Put the ${booking ? 'places' : 'units'} back on sale`} defaultChecked />
      <Reason />
    </Action>
  );
}

export const Servicing = ({ order }: { order: Order }) => (
  <>
    <Cancel order={order} />
    <Refund order={order} />
    <Fulfil order={order} />
  </>
);
