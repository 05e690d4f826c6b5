import { z } from 'zod';
import { Refusal } from '../core/refusal.ts';
import { faultInTarget } from '../platform/targets.ts';
import { webUrl } from './fields.ts';

const oidcSettings = z.strictObject({
  issuer: webUrl,
  client_id: z.string().min(1).max(512),
  client_secret: z.string().min(1).max(512),
});

/** How a person who connects an assistant through OAuth shows who they are. */
export const signInSettings = z.strictObject({
  oidc: oidcSettings.optional().describe('Your own OpenID Connect provider. Without it, a mailed code.'),
  email_domains: z
    .array(z.hostname().toLowerCase())
    .max(100)
    .optional()
    .describe('Only addresses at these domains may sign in. Without it, anyone; empty, nobody.'),
});

export const mcpSettings = z.strictObject({
  anonymous_reads: z.boolean().default(false).describe('Lets anyone search, with no key and no sign-in.'),
  anonymous_per_minute: z.int().min(1).default(120).describe('Requests from one address.'),
});

export type OidcSettings = z.output<typeof oidcSettings>;
type SignInSettings = z.output<typeof signInSettings>;

/** The settings as they may be read back. */
export const shownSignIn = ({ oidc, ...rest }: SignInSettings) => ({
  ...rest,
  oidc: oidc && { issuer: oidc.issuer, client_id: oidc.client_id },
});

/** Refuses what the schema cannot, since it depends on the server's mode. */
export function checkSignIn({ oidc }: SignInSettings, sandbox: boolean): void {
  const fault = oidc && faultInTarget(oidc.issuer, sandbox);
  if (fault) throw new Refusal('invalid', 'invalid', `sign_in.oidc.issuer ${fault}.`, '$.sign_in.oidc.issuer');
}
