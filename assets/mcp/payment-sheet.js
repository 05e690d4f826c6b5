const amountOf = ({ totals }, kind) => totals.find(({ type }) => type === kind)?.amount ?? 0;

const chargeOf = (part) => Object.fromEntries(['subtotal', 'tax', 'total'].map((kind) => [kind, amountOf(part, kind)]));

/** ACP's newest session in the older shape that ChatGPT's sheet takes. OpenAI allows it for physical goods only. */
export function sheetFor(session) {
  const [handler] = session.capabilities?.payment?.handlers ?? [];
  const chosen = session.selected_fulfillment_options ?? [];
  const shipped = chosen.length > 0 && chosen.every(({ type }) => type === 'shipping');
  if (!handler || !shipped || session.status !== 'ready_for_payment' || !amountOf(session, 'total')) return undefined;
  return {
    // complete_checkout gets this back, and charges nothing if the session has had another quote since.
    id: session.quote_id,
    payment_provider: {
      provider: handler.psp,
      merchant_id: handler.config.merchant_id,
      supported_payment_methods: [{ type: 'card' }],
    },
    payment_mode: handler.config.environment === 'production' ? 'live' : 'test',
    status: session.status,
    currency: session.currency.toUpperCase(),
    line_items: session.line_items.map((line) => ({
      id: line.id,
      item: { id: line.item.id, quantity: line.quantity },
      name: line.name,
      base_amount: amountOf(line, 'items_base_amount'),
      discount: amountOf(line, 'discount'),
      ...chargeOf(line),
    })),
    totals: session.totals.map(({ type, display_text, amount }) => ({ type, display_text, amount })),
    // The sheet cannot tell us of another choice, so it is offered none.
    fulfillment_options: session.fulfillment_options
      .filter(({ id }) => id === chosen[0].option_id)
      .map(({ totals, ...option }) => ({ ...option, ...chargeOf({ totals }) })),
    fulfillment_option_id: chosen[0].option_id,
    fulfillment_address: session.fulfillment_details?.address,
    messages: [],
    links: session.links,
  };
}
