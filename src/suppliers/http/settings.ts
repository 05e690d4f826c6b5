import { z } from 'zod';
import { connectionSettings } from '../../payments/settings.ts';
import { faultInTarget, type Reach } from '../../platform/targets.ts';
import { CALL_NAMES } from './contract.ts';

/** Standard Webhooks asks for 24 to 64 bytes. */
export const signingSecret = z
  .string()
  .regex(
    /^(whsec_)?(?=.{32,88}$)([A-Za-z\d+/]{4})*([A-Za-z\d+/]{2}==|[A-Za-z\d+/]{3}=)?$/,
    'must be 24 to 64 bytes in base64. Make one with: echo "whsec_$(openssl rand -base64 32)"',
  );

export const backendUrl = z.url({ protocol: /^https?$/, error: 'must be an https URL' }).max(2048);

export const backendSettings = z.strictObject({
  type: z.literal('backend'),
  url: backendUrl.optional().describe('Where every call goes. Without it, the sandbox uses its simulator.'),
  secret: signingSecret.describe('Signs each call, as in Standard Webhooks.'),
  mode: z.enum(['test', 'live']).describe('Whether its orders are real.'),
  calls: z
    .array(z.enum(CALL_NAMES))
    .refine((calls) => calls.includes('commit'), 'must include commit')
    .default(['quote', 'commit', 'lookup', 'cancel'])
    .describe('What it implements. Without quote, the catalogue, shipping and tax are kept here.'),
  ...connectionSettings('the backend'),
});

export type BackendSettings = z.output<typeof backendSettings>;

export const IF_PRIVATE = 'One on a private network needs its origin in TILLGATE_PRIVATE_BACKENDS.';

export function objectionTo({ url }: BackendSettings, { sandbox, privateOrigins }: Reach): ['url', string] | undefined {
  if (url === undefined) return sandbox ? undefined : ['url', "The backend's url is needed outside the sandbox."];
  const fault = faultInTarget(url, sandbox, privateOrigins);
  return fault === undefined ? undefined : ['url', `The backend's url ${fault}. ${IF_PRIVATE}`];
}
