import { parseCookie, stringifySetCookie } from 'cookie';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { Staff } from '../../authority/operators/roles.ts';
import { operatorWith, SESSION_MS } from '../../authority/operators/sessions.ts';
import { Refusal } from '../../core/refusal.ts';
import { sameSecret } from '../../platform/secrets.ts';
import { SECOND_MS } from '../../platform/time.ts';
import type { Services } from '../door.ts';
import { bearerOf, header } from '../http/access.ts';
import { limitUnauthenticated } from '../http/rate-limits.ts';

const isHttps = (services: Services) => services.publicUrl().startsWith('https:');

/** The prefix keeps a neighbouring host from planting a cookie, and browsers allow it only under https. */
const cookieName = (services: Services) => `${isHttps(services) ? '__Host-' : ''}tillgate_console`;

export const tokenOf = (services: Services, request: FastifyRequest): string | undefined =>
  parseCookie(request.headers.cookie ?? '')[cookieName(services)];

/** An empty token clears it. */
export function setCookie(services: Services, reply: FastifyReply, token: string): void {
  const maxAge = token ? SESSION_MS / SECOND_MS : 0;
  const options = { httpOnly: true, sameSite: 'strict', secure: isHttps(services), path: '/', maxAge } as const;
  reply.header('set-cookie', stringifySetCookie({ name: cookieName(services), value: token, ...options }));
}

export const isRead = ({ method }: FastifyRequest): boolean => method === 'GET' || method === 'HEAD';

function isFromOurPages(services: Services, request: FastifyRequest): boolean {
  const [site, origin] = [header(request, 'sec-fetch-site'), header(request, 'origin')];
  if (site) return site === 'same-origin';
  return !origin || [new URL(services.publicUrl()).origin, `${request.protocol}://${request.host}`].includes(origin);
}

/** A browser sends the cookie whoever asks it to. Another site can neither add this header nor hide where it is. */
export function refuseCrossSite(services: Services, request: FastifyRequest): void {
  if (isRead(request) || (header(request, 'tillgate-console') && isFromOurPages(services, request))) return;
  const message = "An operator's write must come from this server's own pages, with the header Tillgate-Console: 1.";
  throw new Refusal('forbidden', 'cross_site_request', message);
}

/** A request that has a bearer key stands or falls by it, whatever cookie comes along. */
export async function findStaff(services: Services, request: FastifyRequest): Promise<Staff | undefined> {
  const bearer = bearerOf(request);
  if (bearer) return sameSecret(bearer, services.adminKey) ? 'admin' : undefined;
  const token = tokenOf(services, request);
  return token ? operatorWith(services, token) : undefined;
}

export async function identifyStaff(services: Services, request: FastifyRequest): Promise<Staff> {
  const staff = await findStaff(services, request);
  if (!staff) {
    await limitUnauthenticated(request);
    const message = 'Sign in, or send the admin key as Authorization: Bearer <key>.';
    throw new Refusal('unauthenticated', 'unauthorized', message);
  }
  if (staff !== 'admin') refuseCrossSite(services, request);
  return staff;
}
