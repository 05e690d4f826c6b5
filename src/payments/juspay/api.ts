import { z } from 'zod';
import { type Answer, type ApiRequest, basicAuth, call } from '../../platform/calling.ts';
import { originOf } from '../settings.ts';
import type { JuspaySettings } from './settings.ts';

const HOSTS = { live: 'api.juspay.in', test: 'sandbox.juspay.in' };

const API_VERSION = '2023-06-30';

export const NOT_FOUND = 'NOT_FOUND';

/** An order has `error_code` too, for its last failed try. So only `status` tells a refusal from an order. */
const refusal = z
  .object({
    status: z.string().regex(/^(NOT_FOUND|DUPLICATE_ORDER_ID|Bad Request|(invalid_request_)?error)$/i),
    error_code: z.string().nullish(),
    error_message: z.string().nullish(),
    error_info: z.object({ code: z.string() }).optional().catch(undefined),
  })
  .transform(({ status, error_code, error_message, error_info }) => {
    const missing = status === NOT_FOUND || error_info?.code === 'RESOURCE_NOT_FOUND';
    const code = missing ? NOT_FOUND : (error_code ?? status);
    return { code, message: error_message ?? code };
  });

/** Every call about an order must carry one routing id. Our buyers are guests, so the order's own id serves. */
export function callAbout<T>(
  settings: JuspaySettings,
  orderId: string,
  request: ApiRequest,
  reply: z.ZodType<T>,
): Promise<Answer<T>> {
  const headers = {
    authorization: basicAuth(settings.api_key, ''),
    'x-merchantid': settings.merchant_id,
    'x-routing-id': orderId,
    version: API_VERSION,
  };
  const origin = originOf(settings, HOSTS[settings.mode]);
  const api = {
    title: 'Juspay',
    origin,
    headers,
    timeoutMs: settings.timeout_ms,
    secrets: [settings.api_key],
    refusal,
  };
  return call(api, request, reply);
}

export const readOrder = <T>(settings: JuspaySettings, orderId: string, reply: z.ZodType<T>) =>
  callAbout(settings, orderId, { method: 'GET', path: `/orders/${encodeURIComponent(orderId)}` }, reply);
