import type { FastifyRequest } from 'fastify';
import {
  holds,
  type Role,
  requireInstallation,
  requireRole,
  runsInstallation,
} from '../../authority/operators/roles.ts';
import type { Services } from '../door.ts';
import { withoutLinkSecrets } from '../operations/link-secrets.ts';
import { isRead } from './identity.ts';
import { SHOP, SHOPS, staffOf } from './route.ts';

/** Where under a shop an operator may write. Any other write is an owner's, so a new route starts out closed. */
const DAILY_WORK = [
  'approvals',
  'cases',
  'desk',
  'feeds',
  'flights',
  'import-source/run',
  'invoices',
  'orders',
  'products',
  'stays/:property/rooms/:room/nights',
  'webhook_deliveries',
].map((part) => `${SHOP}/${part}/`);

function leastRole(request: FastifyRequest): Role {
  if (isRead(request)) return 'read_only';
  return DAILY_WORK.some((path) => `${request.routeOptions.url}/`.startsWith(path)) ? 'operator' : 'owner';
}

export function withheldFrom(request: FastifyRequest, payload: unknown): unknown {
  const { shop } = request.params as { shop?: string };
  if (!request.staff || !shop || holds(request.staff, shop, 'operator')) return payload;
  return typeof payload === 'string' ? withoutLinkSecrets(payload) : payload;
}

/** The one rule for every admin route. It goes by the route's pattern, which no spelling of a path can change. */
export async function permit({ shops, sandbox }: Services, request: FastifyRequest): Promise<void> {
  const staff = staffOf(request);
  const { url = '' } = request.routeOptions;
  const { shop = '' } = request.params as { shop?: string };
  if (staff === 'admin' || (url === SHOPS && isRead(request))) return;
  if (!url.startsWith(SHOP)) return requireInstallation(staff, sandbox);
  const mayCreate = url === SHOP && request.method === 'PUT' && runsInstallation(staff, sandbox);
  if (mayCreate && !(await shops.exists(shop))) return;
  requireRole(staff, shop, leastRole(request));
}
