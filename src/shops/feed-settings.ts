import { z } from 'zod';
import { Refusal } from '../core/refusal.ts';
import type { Topic } from '../platform/outbox.ts';
import { faultInHost, faultInTarget } from '../platform/targets.ts';
import { complain, country, distinct, slug, webUrl } from './fields.ts';

export const FEED_FORMATS = ['parquet', 'jsonl.gz', 'csv.gz'] as const;
const MAX_SHARD_ITEMS = 500_000;

/** Runs are filed under these two names, and under the id of each ACP receiver. */
export const OPENAI_FEED = 'openai';
export const DOWNLOAD_FEED = 'download';

/** Stands for the address of the sandbox's simulated receiver. */
export const SIMULATED_RECEIVER = 'sandbox';

/** Staged when a shop that sends feeds is saved. */
export const PLAN_FEEDS: Topic<null> = 'plan_feeds';

const PLACEHOLDER = /\{(id|group_id)\}/g;
const HOST_KEY =
  /^(SHA256:[A-Za-z\d+/]{43}=?|(ssh-ed25519|ssh-rsa|ecdsa-sha2-nistp\d+) AAAA[A-Za-z\d+/]+={0,2}( .*)?)$/;

/** A product in no group is a group of its own. */
export const fillUrl = (template: string, id: string, groupId = id): string =>
  template.replace(PLACEHOLDER, (_, name) => encodeURIComponent(name === 'id' ? id : groupId));

const urlTemplate = z
  .string()
  .trim()
  .refine((template) => {
    const sample = fillUrl(template, 'sample');
    return webUrl.safeParse(sample).data === sample && URL.parse(template)?.host === URL.parse(sample)?.host;
  }, 'must be a URL with its special characters percent-encoded, and {id} or {group_id} after the host');

const sftp = z
  .strictObject({
    host: z.union([z.hostname(), z.ipv6()], 'must be a host name, without sftp:// or a port'),
    port: z.int().min(1).max(65_535).default(22),
    host_key: z
      .string()
      .trim()
      .max(2048)
      .regex(HOST_KEY, "must be the server's fingerprint (SHA256:...) or its public key (ssh-ed25519 AAAA...)"),
    username: z.string().min(1).max(256),
    password: z.string().min(1).max(1024).optional(),
    private_key: z
      .string()
      .max(16_384)
      .regex(/PRIVATE KEY-----/, 'must be the text of a private key file, and not its path')
      .optional(),
    passphrase: z.string().min(1).max(1024).optional(),
    folder: z.string().min(1).max(1024).default('.'),
  })
  .superRefine(({ password, private_key }, context) => {
    if (!password && !private_key) complain(context, [], 'needs a password or a private_key');
  });

const openai = z.strictObject({
  format: z.enum(FEED_FORMATS).default('parquet'),
  shard_items: z.int().min(1).max(MAX_SHARD_ITEMS).default(MAX_SHARD_ITEMS),
  every_minutes: z.int().min(15).max(1440).default(360).describe('ChatGPT wants a snapshot at least daily.'),
  sftp: sftp.optional().describe('Without it, the feed is only downloaded.'),
});

const acpReceiver = z.strictObject({
  id: slug.refine((id) => id !== OPENAI_FEED && id !== DOWNLOAD_FEED, 'is reserved. Choose another name'),
  url: z.union([z.literal(SIMULATED_RECEIVER), webUrl], 'must be the URL that /feeds is under, or "sandbox"'),
  api_key: z.string().regex(/^[!-~]{1,2048}$/, 'must be the bearer key alone, with no spaces'),
  feed_id: z.string().min(1).max(255).optional().describe('Without it, a feed is created.'),
  every_minutes: z.int().min(1).max(1440).default(15),
});

export const feedSettings = z.strictObject({
  product_url: urlTemplate.optional().describe('For products without a url: https://shop.example/products/{group_id}'),
  image_url: urlTemplate.optional().describe('For products without an image_url.'),
  target_countries: z.array(country).min(1).max(250).optional().describe("The default is the shop's country."),
  public_search: z
    .boolean()
    .default(false)
    .describe('Lists routes and hotels, and opens the pages that they link to, where anyone can see their prices.'),
  site_url: webUrl.optional().describe('Where those pages send a person who wants to book without an agent.'),
  openai: openai.prefault({}),
  acp: z
    .array(acpReceiver)
    .max(10)
    .superRefine(distinct((receiver) => receiver.id, 'has the same id as an earlier receiver'))
    .default([])
    .describe("Agent platforms that host ACP's feed API."),
});

type FeedSettings = z.output<typeof feedSettings>;
export type FeedFormat = (typeof FEED_FORMATS)[number];
export type SftpSettings = z.output<typeof sftp>;
export type AcpReceiverSettings = z.output<typeof acpReceiver>;

export const sendsFeeds = ({ openai, acp }: FeedSettings): boolean => openai.sftp !== undefined || acp.length > 0;

const shownSftp = ({ host, port, host_key, username, folder }: SftpSettings) => ({
  host,
  port,
  host_key,
  username,
  folder,
});

/** The settings as they may be read back. */
export const shownFeeds = ({ openai, acp, ...rest }: FeedSettings) => ({
  ...rest,
  openai: { ...openai, sftp: openai.sftp && shownSftp(openai.sftp) },
  acp: acp.map(({ id, url, feed_id, every_minutes }) => ({ id, url, feed_id, every_minutes })),
});

/** Refuses what the schema cannot, since it depends on the server's mode. */
export function checkFeeds({ openai, acp }: FeedSettings, sandbox: boolean): void {
  const refuse = (field: string, fault: string | undefined) => {
    if (fault) throw new Refusal('invalid', 'invalid', `feeds.${field} ${fault}.`, `$.feeds.${field}`);
  };
  if (openai.sftp) refuse('openai.sftp.host', faultInHost(openai.sftp.host, sandbox));
  for (const [index, { url }] of acp.entries()) {
    if (url !== SIMULATED_RECEIVER) refuse(`acp[${index}].url`, faultInTarget(url, sandbox));
    else if (!sandbox) refuse(`acp[${index}].url`, 'must be a public https URL, since this is not the sandbox');
  }
}
