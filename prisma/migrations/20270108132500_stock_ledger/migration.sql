ALTER TABLE "counters" ADD COLUMN "counted_at_is_inferred" BOOLEAN NOT NULL DEFAULT false,
  ADD COLUMN "file_units" INTEGER,
  ADD COLUMN "file_counted_at" TIMESTAMPTZ(3),
  ADD COLUMN "older_file_units" INTEGER;

ALTER TABLE "import_counts" ADD COLUMN "units" INTEGER[], ALTER "units" SET STORAGE EXTERNAL;

ALTER TABLE "products" ADD COLUMN "max_per_order" INTEGER,
  ADD COLUMN "withdrawn_explicitly" BOOLEAN NOT NULL DEFAULT false,
  ADD COLUMN "untracked_when_in_stock" BOOLEAN NOT NULL DEFAULT false;

CREATE TABLE "stock_commitments" (
  "order_id" TEXT COLLATE "C" NOT NULL,
  "line_id" TEXT COLLATE "C" NOT NULL,
  "shop_id" TEXT COLLATE "C" NOT NULL,
  "counter_id" TEXT COLLATE "C" NOT NULL,
  "quantity" INTEGER NOT NULL,
  "sold_at" TIMESTAMPTZ(6) NOT NULL,

  CONSTRAINT "stock_commitments_pkey" PRIMARY KEY ("order_id", "line_id")
);

CREATE TABLE "stock_movements" (
  "order_id" TEXT COLLATE "C" NOT NULL,
  "line_id" TEXT COLLATE "C" NOT NULL,
  "order_revision" INTEGER NOT NULL,
  "shop_id" TEXT COLLATE "C" NOT NULL,
  "counter_id" TEXT COLLATE "C" NOT NULL,
  "quantity" INTEGER NOT NULL,
  "sold_at" TIMESTAMPTZ(6) NOT NULL,
  "moved_at" TIMESTAMPTZ(6) NOT NULL,

  CONSTRAINT "stock_movements_pkey" PRIMARY KEY ("order_id", "line_id", "order_revision")
);

-- Fills both tables from the stored orders, by the rules of src/orders/stock-ledger.ts. All of a line's movements get
-- the time of its order's last event, which can only hold stock back from an older count.
WITH parsed AS MATERIALIZED (
  SELECT id, shop_id, revision, created_at, sale::jsonb -> 'quote' AS quote, coalesce(history, '{}')::jsonb AS history
  FROM orders),
lines AS (
  SELECT o.id AS order_id, line ->> 'id' AS line_id, shop_id, revision, created_at, history,
    coalesce(line #>> '{counterIds,0}', 'stock:' || (line ->> 'itemId')) AS counter_id, line ? 'counterIds' AS tracked,
    (line ->> 'quantity')::int AS quantity, fulfilled, refunded, restocked
  FROM parsed o, jsonb_array_elements(quote -> 'lines') line,
    LATERAL (SELECT coalesce(sum(units::int), 0) AS fulfilled FROM jsonb_path_query(history,
      '$.fulfillments[*] ? (@.status != "processing").lines[*] ? (@.id == $id).quantity', line) units) f,
    LATERAL (SELECT coalesce(sum(units::int), 0) AS refunded FROM jsonb_path_query(history,
      '$.refunds[*] ? (@.status != "failed").shares[*] ? (@.lineId == $id).quantity', line) units) r,
    LATERAL (SELECT coalesce(sum(units::int), 0) AS restocked FROM jsonb_path_query(history,
      '$.restocked[*] ? (@.id == $id).quantity', line) units) s
  WHERE NOT quote ? 'booking' AND (NOT quote ? 'supplied' OR line ? 'counterIds')),
counted AS (
  SELECT *, CASE WHEN tracked THEN quantity - restocked - committed ELSE fulfilled END AS departed
  FROM lines, LATERAL (SELECT CASE WHEN history ? 'canceledAtMs' THEN 0
    ELSE least(greatest(0, quantity - fulfilled - refunded), quantity - restocked) END AS committed) c),
commitments AS (
  INSERT INTO stock_commitments
  SELECT order_id, line_id, shop_id, counter_id, committed, created_at FROM counted WHERE committed > 0)
INSERT INTO stock_movements
SELECT order_id, line_id, revision, shop_id, counter_id, departed, created_at,
  greatest(created_at, (SELECT to_timestamp(max(at_ms::bigint) / 1000.0) FROM jsonb_path_query(history, '$.*[*].atMs') at_ms))
FROM counted WHERE departed > 0;

-- A product that never had stock may have been set to 0 by a feed without counts, whose "in stock" must still put it back on sale.
UPDATE products p SET untracked_when_in_stock = true
FROM counters c WHERE c.shop_id = p.shop_id AND c.id = p.counter_id AND c.capacity <= 0 AND c.used = 0 AND c.counted_at IS NULL;

CREATE INDEX "stock_commitments_shop_id_counter_id_sold_at_idx" ON "stock_commitments"("shop_id", "counter_id", "sold_at");

CREATE INDEX "stock_movements_shop_id_counter_id_moved_at_idx" ON "stock_movements"("shop_id", "counter_id", "moved_at");
