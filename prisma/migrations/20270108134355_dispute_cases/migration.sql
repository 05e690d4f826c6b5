-- Queues a read of each payment whose order has an open dispute, which opens that dispute's case.
-- In an order's history, only a dispute can have the status "open".
INSERT INTO outbox (id, shop_id, topic, payload, party, due_at)
SELECT 'job_' || replace(gen_random_uuid()::text, '-', ''), shop_id, 'payment.aftermath',
  json_build_object('provider', provider, 'paymentId', payment_reference)::text, provider || ' ' || shop_id, now()
FROM orders
WHERE payment_reference IS NOT NULL AND history LIKE '%"status":"open"%';
