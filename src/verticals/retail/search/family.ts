import { Prisma } from '../../../platform/database/generated/client.ts';

/** Search looks no further into a group than this. */
const MAX_VARIANTS = 2500;

/**
 * The products on sale in the family whose id is in the column named. A range in that order can only come from the
 * index of groups: given an equality, the planner may look for a new shop's groups by reading all of that shop.
 */
export const variantsOf = (shopId: string, family: Prisma.Sql) => Prisma.sql`
  SELECT * FROM products WHERE shop_id = ${shopId} AND id = ${family} AND group_id IS NULL AND active
  UNION ALL (
    SELECT * FROM products WHERE shop_id = ${shopId} AND group_id BETWEEN ${family} AND ${family} AND active
    ORDER BY group_id, id LIMIT ${MAX_VARIANTS})`;
