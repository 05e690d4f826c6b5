import type {
  FastifyBaseLogger,
  FastifyInstance,
  RawReplyDefaultExpression,
  RawRequestDefaultExpression,
  RawServerDefault,
} from 'fastify';
import type { ZodTypeProvider } from 'fastify-type-provider-zod';
import type { DeskContext } from '../desk/context.ts';
import type { Inbox } from '../platform/mail/mailer.ts';
import type { RateCounter } from '../platform/rate-counter.ts';

export type App = FastifyInstance<
  RawServerDefault,
  RawRequestDefaultExpression,
  RawReplyDefaultExpression,
  FastifyBaseLogger,
  ZodTypeProvider
>;

/** What every door is given. */
export interface Services extends DeskContext {
  rateCounter: RateCounter;
  adminKey: string;
  sandbox: boolean;
  /** Present while mail goes to the sandbox's simulator. */
  inbox?: Inbox;
  /** The base of every link that we hand out. It may not be known until the server listens. */
  publicUrl(): string;
}

/** A door parses a request, calls one use case and renders the answer. It holds no rule. */
export type Door = (app: App, services: Services) => Promise<void>;
