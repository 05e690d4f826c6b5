-- CreateSchema
CREATE SCHEMA IF NOT EXISTS "public";

-- CreateTable
CREATE TABLE "installation" (
    "id" INTEGER NOT NULL,
    "sandbox" BOOLEAN NOT NULL,
    "sealed_hashing_key" TEXT NOT NULL,
    "old_mark" TEXT,
    "reseal_due_ms" BIGINT NOT NULL DEFAULT 0,
    "clock_offset_ms" BIGINT NOT NULL DEFAULT 0,
    "prune_due_ms" BIGINT NOT NULL DEFAULT 0,

    CONSTRAINT "installation_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "shops" (
    "id" TEXT COLLATE "C" NOT NULL,
    "version" INTEGER NOT NULL DEFAULT 1,
    "host" TEXT,
    "document" TEXT NOT NULL,
    "sealed_parts" TEXT NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "shops_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "keys" (
    "id" TEXT COLLATE "C" NOT NULL,
    "shop_id" TEXT COLLATE "C" NOT NULL,
    "secret_hash" TEXT NOT NULL,
    "sealed_settings" TEXT NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL,
    "revoked_at" TIMESTAMPTZ(3),
    "kind" TEXT NOT NULL DEFAULT 'key',
    "person_id" TEXT COLLATE "C",
    "former_hash" TEXT,
    "former_until" TIMESTAMPTZ(3),

    CONSTRAINT "keys_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "people" (
    "id" TEXT COLLATE "C" NOT NULL,
    "shop_id" TEXT COLLATE "C" NOT NULL,
    "email" TEXT NOT NULL,

    CONSTRAINT "people_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "sign_in_codes" (
    "id" TEXT COLLATE "C" NOT NULL,
    "shop_id" TEXT COLLATE "C" NOT NULL,
    "sign_in" TEXT NOT NULL,
    "email" TEXT NOT NULL,
    "code_hash" TEXT NOT NULL,
    "tries" INTEGER NOT NULL DEFAULT 0,
    "created_at" TIMESTAMPTZ(3) NOT NULL,
    "used_at" TIMESTAMPTZ(3),

    CONSTRAINT "sign_in_codes_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "oauth_records" (
    "model" TEXT NOT NULL,
    "id_hash" TEXT NOT NULL,
    "grant_id" TEXT COLLATE "C",
    "sealed_payload" TEXT NOT NULL,
    "consumed_at" TIMESTAMPTZ(3),
    "expires_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "oauth_records_pkey" PRIMARY KEY ("model","id_hash")
);

-- CreateTable
CREATE TABLE "operators" (
    "email" TEXT NOT NULL,
    "password_hash" TEXT,

    CONSTRAINT "operators_pkey" PRIMARY KEY ("email")
);

-- CreateTable
CREATE TABLE "operator_roles" (
    "shop_id" TEXT COLLATE "C" NOT NULL,
    "email" TEXT NOT NULL,
    "role" TEXT NOT NULL,

    CONSTRAINT "operator_roles_pkey" PRIMARY KEY ("shop_id","email")
);

-- CreateTable
CREATE TABLE "operator_sessions" (
    "token_hash" TEXT NOT NULL,
    "email" TEXT NOT NULL,
    "expires_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "operator_sessions_pkey" PRIMARY KEY ("token_hash")
);

-- CreateTable
CREATE TABLE "operator_links" (
    "token_hash" TEXT NOT NULL,
    "email" TEXT NOT NULL,
    "shop_id" TEXT COLLATE "C",
    "role" TEXT NOT NULL,
    "invited_by" TEXT,
    "expires_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "operator_links_pkey" PRIMARY KEY ("token_hash")
);

-- CreateTable
CREATE TABLE "audit_entries" (
    "id" TEXT COLLATE "C" NOT NULL,
    "shop_id" TEXT COLLATE "C" NOT NULL,
    "actor" TEXT NOT NULL,
    "route" TEXT NOT NULL,
    "summary" TEXT NOT NULL,
    "subject_id" TEXT COLLATE "C",
    "details" TEXT,
    "status" INTEGER,
    "error_code" TEXT,
    "replayed" BOOLEAN NOT NULL DEFAULT false,
    "created_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "audit_entries_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "journal" (
    "key" TEXT COLLATE "C" NOT NULL,
    "session_id" TEXT COLLATE "C",
    "revision" INTEGER,
    "shop_id" TEXT COLLATE "C" NOT NULL,
    "actor" TEXT NOT NULL,
    "operation" TEXT NOT NULL,
    "request_hash" TEXT,
    "kind" TEXT NOT NULL,
    "state" TEXT NOT NULL,
    "trace" TEXT,
    "order_id" TEXT COLLATE "C",
    "created_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "journal_pkey" PRIMARY KEY ("key")
);

-- CreateTable
CREATE TABLE "carts" (
    "id" TEXT COLLATE "C" NOT NULL,
    "revision" INTEGER NOT NULL,
    "holder_id" TEXT COLLATE "C" NOT NULL,
    "intent" TEXT,
    "expires_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "carts_pkey" PRIMARY KEY ("id","revision")
);

-- CreateTable
CREATE TABLE "counters" (
    "shop_id" TEXT COLLATE "C" NOT NULL,
    "id" TEXT COLLATE "C" NOT NULL,
    "capacity" BIGINT,
    "used" BIGINT NOT NULL DEFAULT 0,
    "counted_at" TIMESTAMPTZ(3),

    CONSTRAINT "counters_pkey" PRIMARY KEY ("shop_id","id")
);

-- CreateTable
CREATE TABLE "holds" (
    "session_id" TEXT COLLATE "C" NOT NULL,
    "counter_id" TEXT COLLATE "C" NOT NULL,
    "shop_id" TEXT COLLATE "C" NOT NULL,
    "quantity" INTEGER NOT NULL,

    CONSTRAINT "holds_pkey" PRIMARY KEY ("session_id","counter_id")
);

-- CreateTable
CREATE TABLE "attempts" (
    "id" TEXT COLLATE "C" NOT NULL,
    "shop_id" TEXT COLLATE "C" NOT NULL,
    "session_id" TEXT COLLATE "C" NOT NULL,
    "revision" INTEGER NOT NULL,
    "provider" TEXT NOT NULL,
    "paid_by" TEXT NOT NULL,
    "amount_minor" BIGINT NOT NULL,
    "currency" TEXT NOT NULL,
    "step" TEXT NOT NULL,
    "sealed_request" TEXT,
    "reference" TEXT,
    "payment_id" TEXT COLLATE "C",
    "leases" INTEGER NOT NULL DEFAULT 1,
    "leased_until" TIMESTAMPTZ(3) NOT NULL,
    "due_at" TIMESTAMPTZ(3) NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL,
    "started_at" TIMESTAMPTZ(3) NOT NULL,
    "ended_at" TIMESTAMPTZ(3),

    CONSTRAINT "attempts_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "orders" (
    "id" TEXT COLLATE "C" NOT NULL,
    "shop_id" TEXT COLLATE "C" NOT NULL,
    "session_id" TEXT COLLATE "C" NOT NULL,
    "total_minor" BIGINT NOT NULL,
    "currency" TEXT NOT NULL,
    "provider" TEXT,
    "payment_reference" TEXT,
    "sale" TEXT NOT NULL,
    "tax_reference" TEXT,
    "history" TEXT,
    "revision" INTEGER NOT NULL DEFAULT 0,
    "created_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "orders_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "order_labels" (
    "shop_id" TEXT COLLATE "C" NOT NULL,
    "key" TEXT COLLATE "C" NOT NULL,
    "order_id" TEXT COLLATE "C" NOT NULL,
    "sole" BOOLEAN NOT NULL,

    CONSTRAINT "order_labels_pkey" PRIMARY KEY ("shop_id","key","order_id")
);

-- CreateTable
CREATE TABLE "summaries" (
    "id" TEXT COLLATE "C" NOT NULL,
    "shop_id" TEXT COLLATE "C" NOT NULL,
    "key_id" TEXT COLLATE "C" NOT NULL,
    "revision" INTEGER NOT NULL,
    "status" TEXT NOT NULL,
    "platform" TEXT NOT NULL,
    "stage" TEXT,
    "reason" TEXT NOT NULL,
    "terms" TEXT[],
    "watched" BOOLEAN NOT NULL,
    "review_at" TIMESTAMPTZ(3),
    "created_at" TIMESTAMPTZ(3) NOT NULL,
    "order_status" TEXT,
    "ordered_at" TIMESTAMPTZ(3),
    "takings" JSONB NOT NULL,

    CONSTRAINT "summaries_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "stale_summaries" (
    "position" BIGSERIAL NOT NULL,
    "session_id" TEXT COLLATE "C" NOT NULL,

    CONSTRAINT "stale_summaries_pkey" PRIMARY KEY ("position")
);

-- CreateTable
CREATE TABLE "summary_sweeps" (
    "lag_ms" INTEGER NOT NULL,
    "after_id" TEXT COLLATE "C" NOT NULL,

    CONSTRAINT "summary_sweeps_pkey" PRIMARY KEY ("lag_ms")
);

-- CreateTable
CREATE TABLE "daily_sales" (
    "shop_id" TEXT COLLATE "C" NOT NULL,
    "currency" TEXT NOT NULL,
    "day" DATE NOT NULL,
    "orders" INTEGER NOT NULL,
    "gross_minor" BIGINT NOT NULL,
    "refunded_minor" BIGINT NOT NULL,

    CONSTRAINT "daily_sales_pkey" PRIMARY KEY ("shop_id","currency","day")
);

-- CreateTable
CREATE TABLE "daily_sessions" (
    "shop_id" TEXT COLLATE "C" NOT NULL,
    "day" DATE NOT NULL,
    "platform" TEXT NOT NULL,
    "stage" TEXT NOT NULL,
    "reason" TEXT NOT NULL,
    "sessions" INTEGER NOT NULL,

    CONSTRAINT "daily_sessions_pkey" PRIMARY KEY ("shop_id","day","platform","stage","reason")
);

-- CreateTable
CREATE TABLE "policies" (
    "shop_id" TEXT COLLATE "C" NOT NULL,
    "id" TEXT COLLATE "C" NOT NULL,
    "live_version" INTEGER,
    "trial_version" INTEGER,
    "trial_credentials" TEXT[],
    "earlier_versions" INTEGER[],

    CONSTRAINT "policies_pkey" PRIMARY KEY ("shop_id","id")
);

-- CreateTable
CREATE TABLE "policy_versions" (
    "shop_id" TEXT COLLATE "C" NOT NULL,
    "policy_id" TEXT COLLATE "C" NOT NULL,
    "version" INTEGER NOT NULL,
    "document" TEXT NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "policy_versions_pkey" PRIMARY KEY ("shop_id","policy_id","version")
);

-- CreateTable
CREATE TABLE "approvals" (
    "id" TEXT COLLATE "C" NOT NULL,
    "shop_id" TEXT COLLATE "C" NOT NULL,
    "session_id" TEXT COLLATE "C" NOT NULL,
    "revision" INTEGER NOT NULL,
    "status" TEXT NOT NULL,
    "content" TEXT NOT NULL,
    "expires_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "approvals_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "travellers" (
    "shop_id" TEXT COLLATE "C" NOT NULL,
    "email" TEXT NOT NULL,
    "first_name" TEXT,
    "last_name" TEXT NOT NULL,
    "name_key" TEXT NOT NULL,
    "date_of_birth" TEXT,
    "manager_email" TEXT,
    "cost_centre" TEXT,
    "groups" TEXT[],

    CONSTRAINT "travellers_pkey" PRIMARY KEY ("shop_id","email")
);

-- CreateTable
CREATE TABLE "payment_methods" (
    "id" TEXT COLLATE "C" NOT NULL,
    "shop_id" TEXT COLLATE "C" NOT NULL,
    "label" TEXT NOT NULL,
    "owner_email" TEXT,
    "credentials" TEXT[],
    "groups" TEXT[],
    "sealed_instrument" TEXT NOT NULL,
    "removed_at" TIMESTAMPTZ(3),

    CONSTRAINT "payment_methods_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "journeys" (
    "shop_id" TEXT COLLATE "C" NOT NULL,
    "key" TEXT COLLATE "C" NOT NULL,
    "session_id" TEXT COLLATE "C" NOT NULL,
    "starts_at" TIMESTAMPTZ(3) NOT NULL,
    "ends_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "journeys_pkey" PRIMARY KEY ("shop_id","key","session_id")
);

-- CreateTable
CREATE TABLE "shelves" (
    "shop_id" TEXT COLLATE "C" NOT NULL,
    "part" TEXT NOT NULL,
    "version" INTEGER NOT NULL,
    "content" TEXT NOT NULL,

    CONSTRAINT "shelves_pkey" PRIMARY KEY ("shop_id","part")
);

-- CreateTable
CREATE TABLE "refunds" (
    "id" TEXT COLLATE "C" NOT NULL,
    "shop_id" TEXT COLLATE "C" NOT NULL,
    "session_id" TEXT COLLATE "C" NOT NULL,
    "order_id" TEXT COLLATE "C",
    "provider" TEXT NOT NULL,
    "payment_id" TEXT COLLATE "C" NOT NULL,
    "amount_minor" BIGINT NOT NULL,
    "currency" TEXT NOT NULL,
    "status" TEXT NOT NULL DEFAULT 'pending',
    "may_resend" BOOLEAN NOT NULL DEFAULT true,
    "reference" TEXT,
    "sent_at" TIMESTAMPTZ(3),
    "fingerprint" TEXT,
    "leased_until" TIMESTAMPTZ(3),
    "created_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "refunds_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "vault_tokens" (
    "id" TEXT COLLATE "C" NOT NULL,
    "shop_id" TEXT COLLATE "C" NOT NULL,
    "key_id" TEXT COLLATE "C" NOT NULL,
    "session_id" TEXT COLLATE "C" NOT NULL,
    "currency" TEXT NOT NULL,
    "max_amount_minor" BIGINT NOT NULL,
    "expires_at" TIMESTAMPTZ(3) NOT NULL,
    "sealed_instrument" TEXT NOT NULL,

    CONSTRAINT "vault_tokens_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "provider_events" (
    "shop_id" TEXT COLLATE "C" NOT NULL,
    "provider" TEXT NOT NULL,
    "id" TEXT COLLATE "C" NOT NULL,
    "type" TEXT NOT NULL,
    "subject_id" TEXT COLLATE "C",
    "received_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "provider_events_pkey" PRIMARY KEY ("shop_id","provider","id")
);

-- CreateTable
CREATE TABLE "outbox" (
    "id" TEXT COLLATE "C" NOT NULL,
    "shop_id" TEXT COLLATE "C" NOT NULL,
    "topic" TEXT NOT NULL,
    "payload" TEXT NOT NULL,
    "lane" TEXT,
    "position" BIGSERIAL NOT NULL,
    "party" TEXT NOT NULL DEFAULT '',
    "tries" INTEGER NOT NULL DEFAULT 0,
    "due_at" TIMESTAMPTZ(3) NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "outbox_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "deliveries" (
    "id" TEXT COLLATE "C" NOT NULL,
    "shop_id" TEXT COLLATE "C" NOT NULL,
    "order_id" TEXT COLLATE "C" NOT NULL,
    "payload" TEXT NOT NULL,
    "status" TEXT NOT NULL,
    "tries" INTEGER NOT NULL,
    "last_status" INTEGER,
    "last_error" TEXT,
    "tried_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "deliveries_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "invoice_series" (
    "gstin" TEXT NOT NULL,
    "id" TEXT COLLATE "C" NOT NULL,
    "last" INTEGER NOT NULL,

    CONSTRAINT "invoice_series_pkey" PRIMARY KEY ("gstin","id")
);

-- CreateTable
CREATE TABLE "invoices" (
    "id" TEXT COLLATE "C" NOT NULL,
    "shop_id" TEXT COLLATE "C" NOT NULL,
    "order_id" TEXT COLLATE "C" NOT NULL,
    "subject_id" TEXT COLLATE "C" NOT NULL,
    "kind" TEXT NOT NULL,
    "seller_gstin" TEXT NOT NULL,
    "number" TEXT NOT NULL,
    "content" TEXT NOT NULL,
    "registration" TEXT,
    "created_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "invoices_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "cases" (
    "id" TEXT COLLATE "C" NOT NULL,
    "shop_id" TEXT COLLATE "C" NOT NULL,
    "kind" TEXT NOT NULL,
    "subject_id" TEXT COLLATE "C" NOT NULL,
    "session_id" TEXT COLLATE "C",
    "order_id" TEXT COLLATE "C",
    "holder_id" TEXT COLLATE "C",
    "summary" TEXT NOT NULL,
    "matter" TEXT NOT NULL DEFAULT '{}',
    "round" INTEGER NOT NULL DEFAULT 1,
    "application_id" TEXT COLLATE "C",
    "applied_rank" INTEGER,
    "resolution" TEXT,
    "resolved_by" TEXT,
    "note" TEXT,
    "created_at" TIMESTAMPTZ(3) NOT NULL,
    "closed_at" TIMESTAMPTZ(3),

    CONSTRAINT "cases_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "advisor_runs" (
    "id" TEXT COLLATE "C" NOT NULL,
    "shop_id" TEXT COLLATE "C" NOT NULL,
    "case_id" TEXT COLLATE "C" NOT NULL,
    "round" INTEGER NOT NULL,
    "proposals" TEXT NOT NULL,
    "record" TEXT NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "advisor_runs_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "case_applications" (
    "id" TEXT COLLATE "C" NOT NULL,
    "shop_id" TEXT COLLATE "C" NOT NULL,
    "case_id" TEXT COLLATE "C" NOT NULL,
    "proposal" TEXT NOT NULL,
    "actor" TEXT NOT NULL,
    "note" TEXT,
    "session_id" TEXT COLLATE "C",
    "outcome" TEXT,
    "created_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "case_applications_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "products" (
    "shop_id" TEXT COLLATE "C" NOT NULL,
    "id" TEXT COLLATE "C" NOT NULL,
    "version" INTEGER NOT NULL DEFAULT 1,
    "group_id" TEXT COLLATE "C",
    "handle" TEXT,
    "title" TEXT NOT NULL,
    "description" TEXT,
    "options" JSONB NOT NULL,
    "price_minor" BIGINT NOT NULL,
    "sale_price_minor" BIGINT,
    "sale_starts_at" TIMESTAMPTZ(3),
    "sale_ends_at" TIMESTAMPTZ(3),
    "counter_id" TEXT COLLATE "C",
    "digital" BOOLEAN NOT NULL,
    "tax_class" TEXT,
    "hsn" TEXT,
    "url" TEXT,
    "image_url" TEXT,
    "brand" TEXT,
    "gtin" TEXT,
    "category" TEXT,
    "active" BOOLEAN NOT NULL DEFAULT true,
    "withdrawn_at" TIMESTAMPTZ(3),

    CONSTRAINT "products_pkey" PRIMARY KEY ("shop_id","id")
);

-- CreateTable
CREATE TABLE "search_entries" (
    "shop_id" TEXT COLLATE "C" NOT NULL,
    "id" TEXT COLLATE "C" NOT NULL,
    "words" tsvector NOT NULL,
    "title_chars" INTEGER NOT NULL,
    "min_price_minor" BIGINT NOT NULL,
    "max_price_minor" BIGINT NOT NULL,

    CONSTRAINT "search_entries_pkey" PRIMARY KEY ("shop_id","id")
);

-- CreateTable
CREATE TABLE "search_words" (
    "shop_id" TEXT COLLATE "C" NOT NULL,
    "id" TEXT COLLATE "C" NOT NULL,

    CONSTRAINT "search_words_pkey" PRIMARY KEY ("shop_id","id")
);

-- CreateTable
CREATE TABLE "import_sources" (
    "shop_id" TEXT COLLATE "C" NOT NULL,
    "sealed_settings" TEXT NOT NULL,
    "due_at" TIMESTAMPTZ(3) NOT NULL,
    "leased_until" TIMESTAMPTZ(3),
    "file_hash" TEXT,

    CONSTRAINT "import_sources_pkey" PRIMARY KEY ("shop_id")
);

-- CreateTable
CREATE TABLE "import_runs" (
    "id" TEXT COLLATE "C" NOT NULL,
    "shop_id" TEXT COLLATE "C" NOT NULL,
    "source" TEXT NOT NULL,
    "status" TEXT NOT NULL,
    "file_hash" TEXT,
    "as_of" TIMESTAMPTZ(3),
    "outcome" TEXT NOT NULL,
    "started_at" TIMESTAMPTZ(3) NOT NULL,
    "finished_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "import_runs_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "import_counts" (
    "import_id" TEXT COLLATE "C" NOT NULL,
    "batch" INTEGER NOT NULL,
    "counter_ids" TEXT[],
    "capacities" BIGINT[],

    CONSTRAINT "import_counts_pkey" PRIMARY KEY ("import_id","batch")
);

-- CreateTable
CREATE TABLE "import_batches" (
    "import_id" TEXT COLLATE "C" NOT NULL,
    "batch" INTEGER NOT NULL,
    "sold_ids" TEXT[],
    "draft_ids" TEXT[],
    "counter_ids" TEXT[],
    "units" INTEGER[],

    CONSTRAINT "import_batches_pkey" PRIMARY KEY ("import_id","batch")
);

-- CreateTable
CREATE TABLE "feeds" (
    "shop_id" TEXT COLLATE "C" NOT NULL,
    "id" TEXT COLLATE "C" NOT NULL,
    "settings_hash" TEXT,
    "failures" INTEGER NOT NULL DEFAULT 0,
    "remote_address" TEXT,
    "remote_id" TEXT COLLATE "C",

    CONSTRAINT "feeds_pkey" PRIMARY KEY ("shop_id","id")
);

-- CreateTable
CREATE TABLE "feed_runs" (
    "id" TEXT COLLATE "C" NOT NULL,
    "shop_id" TEXT COLLATE "C" NOT NULL,
    "feed_id" TEXT COLLATE "C" NOT NULL,
    "status" TEXT NOT NULL,
    "report" TEXT NOT NULL,
    "error" TEXT,
    "resume_after" TEXT,
    "starts_at" TIMESTAMPTZ(3) NOT NULL,
    "leased_until" TIMESTAMPTZ(3),
    "ended_at" TIMESTAMPTZ(3),

    CONSTRAINT "feed_runs_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "feed_showpieces" (
    "shop_id" TEXT COLLATE "C" NOT NULL,
    "id" TEXT COLLATE "C" NOT NULL,
    "entry" TEXT NOT NULL,
    "withdrawn_at" TIMESTAMPTZ(3),

    CONSTRAINT "feed_showpieces_pkey" PRIMARY KEY ("shop_id","id")
);

-- CreateTable
CREATE TABLE "feed_items" (
    "shop_id" TEXT COLLATE "C" NOT NULL,
    "feed_id" TEXT COLLATE "C" NOT NULL,
    "id" TEXT COLLATE "C" NOT NULL,
    "fingerprint" TEXT NOT NULL,

    CONSTRAINT "feed_items_pkey" PRIMARY KEY ("shop_id","feed_id","id")
);

-- CreateTable
CREATE TABLE "notes" (
    "key" TEXT COLLATE "C" NOT NULL,
    "sealed" TEXT,
    "holder" TEXT,
    "leased_until" TIMESTAMPTZ(3) NOT NULL,
    "expires_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "notes_pkey" PRIMARY KEY ("key")
);

-- CreateIndex
CREATE UNIQUE INDEX "shops_host_key" ON "shops"("host");

-- CreateIndex
CREATE UNIQUE INDEX "keys_secret_hash_key" ON "keys"("secret_hash");

-- CreateIndex
CREATE UNIQUE INDEX "keys_former_hash_key" ON "keys"("former_hash");

-- CreateIndex
CREATE INDEX "keys_shop_id_id_idx" ON "keys"("shop_id", "id");

-- CreateIndex
CREATE INDEX "keys_shop_id_kind_id_idx" ON "keys"("shop_id", "kind", "id");

-- CreateIndex
CREATE UNIQUE INDEX "people_shop_id_email_key" ON "people"("shop_id", "email");

-- CreateIndex
CREATE INDEX "sign_in_codes_sign_in_idx" ON "sign_in_codes"("sign_in");

-- CreateIndex
CREATE INDEX "sign_in_codes_shop_id_email_idx" ON "sign_in_codes"("shop_id", "email");

-- CreateIndex
CREATE INDEX "oauth_records_grant_id_idx" ON "oauth_records"("grant_id");

-- CreateIndex
CREATE INDEX "oauth_records_expires_at_idx" ON "oauth_records"("expires_at");

-- CreateIndex
CREATE INDEX "operator_roles_email_idx" ON "operator_roles"("email");

-- CreateIndex
CREATE INDEX "operator_sessions_email_idx" ON "operator_sessions"("email");

-- CreateIndex
CREATE UNIQUE INDEX "operator_links_shop_id_email_key" ON "operator_links"("shop_id", "email");

-- CreateIndex
CREATE INDEX "audit_entries_shop_id_id_idx" ON "audit_entries"("shop_id", "id");

-- CreateIndex
CREATE INDEX "audit_entries_shop_id_actor_id_idx" ON "audit_entries"("shop_id", "actor", "id");

-- CreateIndex
CREATE INDEX "audit_entries_shop_id_subject_id_id_idx" ON "audit_entries"("shop_id", "subject_id", "id");

-- CreateIndex
CREATE INDEX "journal_order_id_idx" ON "journal"("order_id") WHERE (order_id IS NOT NULL);

-- CreateIndex
CREATE INDEX "journal_shop_id_actor_created_at_idx" ON "journal"("shop_id", "actor", "created_at") WHERE (session_id IS NULL);

-- CreateIndex
CREATE UNIQUE INDEX "journal_session_id_revision_key" ON "journal"("session_id", "revision");

-- CreateIndex
CREATE UNIQUE INDEX "attempts_one_live_per_session" ON "attempts"("session_id") WHERE (ended_at IS NULL);

-- CreateIndex
CREATE UNIQUE INDEX "orders_session_id_key" ON "orders"("session_id");

-- CreateIndex
CREATE INDEX "orders_shop_id_id_idx" ON "orders"("shop_id", "id");

-- CreateIndex
CREATE UNIQUE INDEX "order_labels_sole" ON "order_labels"("shop_id", "key") WHERE (sole);

-- CreateIndex
CREATE INDEX "summaries_shop_id_status_created_at_id_idx" ON "summaries"("shop_id", "status", "created_at", "id");

-- CreateIndex
CREATE INDEX "summaries_key_id_status_created_at_id_idx" ON "summaries"("key_id", "status", "created_at", "id");

-- CreateIndex
CREATE INDEX "summaries_shop_id_order_status_ordered_at_id_idx" ON "summaries"("shop_id", "order_status", "ordered_at", "id") WHERE (order_status IS NOT NULL);

-- CreateIndex
CREATE INDEX "summaries_key_id_order_status_ordered_at_id_idx" ON "summaries"("key_id", "order_status", "ordered_at", "id") WHERE (order_status IS NOT NULL);

-- CreateIndex
CREATE INDEX "summaries_watched" ON "summaries"("id") WHERE (watched);

-- CreateIndex
CREATE INDEX "summaries_terms_idx" ON "summaries" USING GIN ("terms");

-- CreateIndex
CREATE INDEX "approvals_shop_id_id_idx" ON "approvals"("shop_id", "id");

-- CreateIndex
CREATE INDEX "approvals_session_id_idx" ON "approvals"("session_id");

-- CreateIndex
CREATE INDEX "approvals_shop_id_expires_at_idx" ON "approvals"("shop_id", "expires_at") WHERE (status = 'pending');

-- CreateIndex
CREATE INDEX "travellers_shop_id_name_key_idx" ON "travellers"("shop_id", "name_key");

-- CreateIndex
CREATE INDEX "payment_methods_shop_id_owner_email_idx" ON "payment_methods"("shop_id", "owner_email");

-- CreateIndex
CREATE INDEX "journeys_session_id_idx" ON "journeys"("session_id");

-- CreateIndex
CREATE INDEX "refunds_payment_id_idx" ON "refunds"("payment_id");

-- CreateIndex
CREATE INDEX "provider_events_subject_id_idx" ON "provider_events"("subject_id") WHERE (subject_id IS NOT NULL);

-- CreateIndex
CREATE INDEX "outbox_party_due_at_idx" ON "outbox"("party", "due_at");

-- CreateIndex
CREATE INDEX "outbox_lane_tries_position_idx" ON "outbox"("lane", "tries" DESC, "position") WHERE (lane IS NOT NULL);

-- CreateIndex
CREATE INDEX "deliveries_shop_id_id_idx" ON "deliveries"("shop_id", "id");

-- CreateIndex
CREATE INDEX "deliveries_shop_id_status_id_idx" ON "deliveries"("shop_id", "status", "id");

-- CreateIndex
CREATE INDEX "deliveries_order_id_idx" ON "deliveries"("order_id");

-- CreateIndex
CREATE UNIQUE INDEX "invoices_subject_id_key" ON "invoices"("subject_id");

-- CreateIndex
CREATE INDEX "invoices_shop_id_id_idx" ON "invoices"("shop_id", "id");

-- CreateIndex
CREATE INDEX "invoices_order_id_idx" ON "invoices"("order_id");

-- CreateIndex
CREATE UNIQUE INDEX "invoices_seller_gstin_number_key" ON "invoices"("seller_gstin", "number");

-- CreateIndex
CREATE UNIQUE INDEX "cases_subject_id_key" ON "cases"("subject_id");

-- CreateIndex
CREATE INDEX "cases_open" ON "cases"("shop_id", "id") WHERE (closed_at IS NULL);

-- CreateIndex
CREATE INDEX "cases_open_by_kind" ON "cases"("shop_id", "kind", "id") WHERE (closed_at IS NULL);

-- CreateIndex
CREATE INDEX "cases_closed" ON "cases"("shop_id", "id") WHERE (closed_at IS NOT NULL);

-- CreateIndex
CREATE INDEX "cases_closed_by_kind" ON "cases"("shop_id", "kind", "id") WHERE (closed_at IS NOT NULL);

-- CreateIndex
CREATE INDEX "cases_shop_id_closed_at_idx" ON "cases"("shop_id", "closed_at") WHERE (closed_at IS NOT NULL);

-- CreateIndex
CREATE INDEX "cases_shop_id_created_at_idx" ON "cases"("shop_id", "created_at") WHERE (holder_id IS NOT NULL);

-- CreateIndex
CREATE INDEX "cases_session_id_idx" ON "cases"("session_id") WHERE (closed_at IS NULL);

-- CreateIndex
CREATE INDEX "advisor_runs_case_id_id_idx" ON "advisor_runs"("case_id", "id");

-- CreateIndex
CREATE INDEX "case_applications_case_id_id_idx" ON "case_applications"("case_id", "id");

-- CreateIndex
CREATE INDEX "products_shop_id_group_id_id_idx" ON "products"("shop_id", "group_id", "id") WHERE (group_id IS NOT NULL);

-- CreateIndex
CREATE INDEX "search_entries_words_idx" ON "search_entries" USING GIN ("words");

-- CreateIndex
CREATE INDEX "import_runs_shop_id_id_idx" ON "import_runs"("shop_id", "id");

-- CreateIndex
CREATE INDEX "feed_runs_shop_id_feed_id_id_idx" ON "feed_runs"("shop_id", "feed_id", "id");

-- AddForeignKey
ALTER TABLE "keys" ADD CONSTRAINT "keys_shop_id_fkey" FOREIGN KEY ("shop_id") REFERENCES "shops"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "keys" ADD CONSTRAINT "keys_person_id_fkey" FOREIGN KEY ("person_id") REFERENCES "people"("id") ON DELETE SET NULL ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "operator_roles" ADD CONSTRAINT "operator_roles_email_fkey" FOREIGN KEY ("email") REFERENCES "operators"("email") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "operator_sessions" ADD CONSTRAINT "operator_sessions_email_fkey" FOREIGN KEY ("email") REFERENCES "operators"("email") ON DELETE CASCADE ON UPDATE CASCADE;
