import { z } from 'zod';
import { DEFAULT_DATA_DIR, DEFAULT_PORT } from './defaults.ts';
import { SetupError } from './setup-error.ts';

const list = <T extends z.ZodType<unknown, string>>(item: T) =>
  z
    .string()
    .transform((text) => text.split(',').map((part) => part.trim()))
    .pipe(z.array(item));

const url = (protocol: RegExp, example: string) => z.url({ protocol, error: `must be a URL such as ${example}` });

const LOG_LEVELS = ['fatal', 'error', 'warn', 'info', 'debug', 'trace', 'silent'] as const;

const MAIL_URLS = 'smtp://user:password@host:587, smtps://user:password@host or ses://us-east-1';

const MODEL_ERROR = 'must be a number of seconds, from 1 to 45';

const COUNT_ERROR = 'must be a whole number, 1 or more';

const SECONDS_ERROR = 'must be a number of seconds, from 1 to 3600';

const seconds = z.coerce.number(SECONDS_ERROR).min(1, SECONDS_ERROR).max(3600, SECONDS_ERROR);

const PORT_ERROR = 'must be a port number, from 0 to 65535';

export const addressRange = z.union([z.cidrv4(), z.cidrv6(), z.ipv4(), z.ipv6()], {
  error: 'must be an IP address or a CIDR range such as 10.0.0.0/8',
});

const environment = z
  .object({
    PORT: z.coerce.number(PORT_ERROR).int(PORT_ERROR).min(0, PORT_ERROR).max(65_535, PORT_ERROR).default(DEFAULT_PORT),
    HOST: z.string().default('127.0.0.1'),
    DATABASE_URL: z
      .string()
      .regex(/^postgres(ql)?:\/\//, 'must be a URL such as postgres://user:password@host:5432/tillgate')
      .optional(),
    REDIS_URL: url(/^rediss?$/, 'redis://host:6379').optional(),
    TILLGATE_DATA_DIR: z.string().default(DEFAULT_DATA_DIR),
    TILLGATE_PUBLIC_URL: url(/^https?$/, 'https://checkout.example.com').optional(),
    TILLGATE_ADMIN_KEY: z.string().optional(),
    TILLGATE_SECRET: z.string().min(32, 'must have 32 characters or more. Make one: openssl rand -hex 32').optional(),
    TILLGATE_OLD_SECRET: z.string().optional(),
    TILLGATE_SANDBOX: z.stringbool({ error: 'must be 1 or 0' }).default(false),
    TILLGATE_TRUSTED_PROXIES: list(addressRange).default([]),
    TILLGATE_CORS_ORIGINS: list(url(/^https?$/, 'https://shop.example.com')).default([]),
    TILLGATE_PRIVATE_BACKENDS: list(url(/^https?$/, 'http://store.internal:3000')).default([]),
    TILLGATE_MAIL_URL: z
      .url({ protocol: /^(smtps?|ses)$/, hostname: /./, error: `must be a URL such as ${MAIL_URLS}` })
      .optional(),
    TILLGATE_MAIL_FROM: z.email('must be an address alone, such as orders@shop.example').optional(),
    TILLGATE_MAIL_PER_SECOND: z.coerce.number('must be a number').min(1, 'must be 1 or more').default(10),
    TILLGATE_MODEL: z.string().optional(),
    TILLGATE_MODEL_URL: url(/^https?$/, 'https://api.openai.com/v1').optional(),
    TILLGATE_MODEL_KEY: z.string().optional(),
    TILLGATE_MODEL_SECONDS: z.coerce.number(MODEL_ERROR).min(1, MODEL_ERROR).max(45, MODEL_ERROR).default(20),
    TILLGATE_MAX_REQUESTS: z.coerce.number(COUNT_ERROR).int(COUNT_ERROR).min(1, COUNT_ERROR).default(4096),
    TILLGATE_SLOW_CLIENT_SECONDS: seconds.default(30),
    TILLGATE_DRAIN_SECONDS: seconds.default(25),
    LOG_LEVEL: z.enum(LOG_LEVELS, `must be one of ${LOG_LEVELS.join(', ')}`).default('info'),
  })
  .superRefine((env, context) => {
    for (const name of ['TILLGATE_ADMIN_KEY', 'TILLGATE_SECRET'] as const) {
      if (!env.DATABASE_URL || env[name]) continue;
      const message =
        'is required with DATABASE_URL, since every process must share it. Make one: openssl rand -hex 32';
      context.addIssue({ code: 'custom', path: [name], message });
    }
    if (env.TILLGATE_MAIL_URL && !env.TILLGATE_MAIL_FROM) {
      const message = 'is required with TILLGATE_MAIL_URL: the address that mail comes from';
      context.addIssue({ code: 'custom', path: ['TILLGATE_MAIL_FROM'], message });
    }
    if (env.TILLGATE_MODEL && !env.TILLGATE_MODEL_URL) {
      const message = 'is required with TILLGATE_MODEL: the base of an OpenAI-compatible API';
      context.addIssue({ code: 'custom', path: ['TILLGATE_MODEL_URL'], message });
    }
    if (!env.TILLGATE_SANDBOX && env.TILLGATE_ADMIN_KEY && env.TILLGATE_ADMIN_KEY.length < 16) {
      const message = 'must have 16 characters or more. Make one: openssl rand -hex 32';
      context.addIssue({ code: 'custom', path: ['TILLGATE_ADMIN_KEY'], message });
    }
  })
  .transform((env) => ({
    port: env.PORT,
    host: env.HOST,
    databaseUrl: env.DATABASE_URL,
    redisUrl: env.REDIS_URL,
    dataDir: env.TILLGATE_DATA_DIR,
    publicUrl: env.TILLGATE_PUBLIC_URL && new URL(env.TILLGATE_PUBLIC_URL).href.replace(/\/+$/, ''),
    adminKey: env.TILLGATE_ADMIN_KEY,
    secret: env.TILLGATE_SECRET,
    oldSecret: env.TILLGATE_OLD_SECRET,
    sandbox: env.TILLGATE_SANDBOX,
    trustedProxies: env.TILLGATE_TRUSTED_PROXIES,
    corsOrigins: env.TILLGATE_CORS_ORIGINS.map((origin) => new URL(origin).origin),
    privateBackends: env.TILLGATE_PRIVATE_BACKENDS.map((origin) => new URL(origin).origin),
    mailUrl: env.TILLGATE_MAIL_URL,
    mailFrom: env.TILLGATE_MAIL_FROM ?? 'orders@sandbox.example',
    mailPerSecond: env.TILLGATE_MAIL_PER_SECOND,
    model:
      env.TILLGATE_MODEL && env.TILLGATE_MODEL_URL
        ? {
            name: env.TILLGATE_MODEL,
            url: env.TILLGATE_MODEL_URL,
            key: env.TILLGATE_MODEL_KEY,
            timeoutMs: Math.round(env.TILLGATE_MODEL_SECONDS * 1000),
          }
        : undefined,
    maxRequests: env.TILLGATE_MAX_REQUESTS,
    slowClientMs: env.TILLGATE_SLOW_CLIENT_SECONDS * 1000,
    drainMs: env.TILLGATE_DRAIN_SECONDS * 1000,
    logLevel: env.LOG_LEVEL,
  }));

export type Config = z.output<typeof environment>;

/** A variable that is set but empty counts as not set. */
export function readConfig(env: NodeJS.ProcessEnv): Config {
  const result = environment.safeParse(Object.fromEntries(Object.entries(env).filter(([, value]) => value)));
  if (result.success) return result.data;
  throw new SetupError(result.error.issues.map(({ path, message }) => `${String(path[0])} ${message}`).join('\n'));
}
