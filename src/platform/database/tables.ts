/** Its names are quoted for use in SQL. */
export interface Table {
  name: string;
  textColumns: string[];
}

/** Every table but the ledger of migrations. Those that refer to another come last, and nothing refers to them. */
export const listTables = (query: (sql: string) => Promise<Table[]>): Promise<Table[]> =>
  query(`
    SELECT quote_ident(relname) AS name, ARRAY(
      SELECT quote_ident(attname) FROM pg_attribute WHERE attrelid = c.oid AND atttypid = 'text'::regtype ORDER BY attnum
    ) AS "textColumns"
    FROM pg_class c
    WHERE relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema())
      AND relkind = 'r' AND relname <> '_prisma_migrations'
    ORDER BY EXISTS (SELECT FROM pg_constraint WHERE conrelid = c.oid AND contype = 'f'), relname`);
