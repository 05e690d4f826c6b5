/** The same from run to run, so that each file replaces its predecessor. */
export const shardName = (shopId: string, number: number, format: string): string =>
  `${shopId}-${String(number).padStart(4, '0')}.${format}`;

export const isShardOf = (shopId: string, name: string, format?: string): boolean => {
  const [, shop, ending] = /^(.+)-\d{4,}\.(parquet|jsonl\.gz|csv\.gz)$/.exec(name) ?? [];
  return shop === shopId && (format ?? ending) === ending;
};
