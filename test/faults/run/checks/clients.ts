// The promises that are judged by what clients were told.

/** Promise 4. A buyer who pays a link the wrong amount by themselves has been charged nothing by us. */
export function* quoted({ payments, sales, told }) {
  const sold = new Set(sales.map(({ payment }) => payment?.reference));
  for (const { id, sessionId, amountMinor } of payments.filter(({ id, by }) => by === 'token' || sold.has(id))) {
    const agreed = [...(told.get(sessionId)?.agreed ?? [])];
    if (!agreed.includes(amountMinor))
      yield `${id} took ${amountMinor} for ${sessionId}, whose buyer agreed to ${agreed.join(' or ') || 'nothing'}`;
  }
}

/** Promise 5. */
export function* authority({ payments, sales, told }) {
  for (const { sessionId } of [...payments, ...sales]) {
    const why = told.get(sessionId)?.forbidden;
    if (why) yield `${sessionId} was paid for ${why}`;
  }
}

/** Promise 6. */
export function* acknowledged({ told, sessions, sales }) {
  const orders = new Map(sales.map(({ sessionId, order }) => [sessionId, order]));
  for (const { id, ends, orderIds, refunds, orderCanceled } of told.values()) {
    const status = sessions.get(id)?.status;
    const order = orders.get(id);
    if (!status) yield `${id} was opened, and is not in Postgres`;
    for (const end of ends) if (end !== status) yield `${id} was answered as ${end}, and is ${status}`;
    for (const orderId of orderIds)
      if (orderId !== order?.id) yield `${id} was answered with ${orderId}, which it does not have`;
    for (const refund of refunds) {
      const kept = order?.refunds.find((each) => each.id === refund.id);
      if (kept?.amountMinor !== refund.amount || (refund.status === 'succeeded' && kept.status !== 'succeeded'))
        yield `${refund.id} of ${id} was answered as ${refund.status}, and is ${kept?.status ?? 'not in Postgres'}`;
    }
    if (orderCanceled && order?.canceledAtMs === undefined) yield `The order of ${id} was canceled, and stands`;
  }
}
