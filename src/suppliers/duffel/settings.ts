import { z } from 'zod';
import { connectionSettings } from '../../payments/settings.ts';

const { api_base, timeout_ms } = connectionSettings('Duffel');

export const duffelSettings = z.strictObject({
  type: z.literal('duffel'),
  access_token: z.string().regex(/^duffel_(test|live)_[\w.-]+$/, 'Use an access token: duffel_test_… or duffel_live_…'),
  webhook_secret: z
    .string()
    .min(1)
    .optional()
    .describe('As Duffel showed it when the webhook was made. Without it, every webhook is refused.'),
  api_base,
  timeout_ms: timeout_ms.unwrap().default(30_000).describe('How long to wait for a price or a look-up.'),
  booking_timeout_ms: z
    .int()
    .min(1)
    .max(300_000)
    .default(130_000)
    .describe('The same for a booking, a payment, a change or a cancellation, which Duffel may work on for 120 s.'),
});

export type DuffelSettings = z.infer<typeof duffelSettings>;
