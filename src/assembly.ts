import cluster from 'node:cluster';
import { Callers } from './authority/callers.ts';
import { startOauthWork } from './authority/oauth/background.ts';
import { mailInvitations } from './authority/operators/invitation-mail.ts';
import { startBackground } from './checkout/background.ts';
import { Journal } from './checkout/journal.ts';
import { mailApprovers } from './checkout/policy/approval-mail.ts';
import { cancelWithSupplier } from './checkout/supply/strays.ts';
import { advisorFor, startDesk } from './desk/background.ts';
import { disruptionFollower } from './desk/disruptions.ts';
import { acpEvents } from './doors/acp/events.ts';
import { buildApp } from './doors/app.ts';
import type { App, Services } from './doors/door.ts';
import { approvalUrl, consoleUrl, linksUnder } from './doors/links.ts';
import { sendFeeds } from './feeds/sending.ts';
import { forgetOldDeliveries } from './orders/events/deliveries.ts';
import { eventFollower, sendEvents } from './orders/events/sending.ts';
import { invoiceFollower } from './orders/invoices/issuing.ts';
import { mailFollower, sendMails } from './orders/mail/sending.ts';
import { keepTaxRecords } from './orders/tax-records.ts';
import { Clock } from './platform/clock.ts';
import type { Config } from './platform/config.ts';
import { readNote, writeNote } from './platform/data-dir.ts';
import type { Database } from './platform/database/database.ts';
import { openInstallation } from './platform/database/installation.ts';
import type { Logger } from './platform/logger.ts';
import { type Inbox, Mailer } from './platform/mail/mailer.ts';
import { routeOf } from './platform/mail/transports.ts';
import { discardOldNotes } from './platform/notes.ts';
import { Outbox } from './platform/outbox.ts';
import type { Platform } from './platform/platform.ts';
import { RateCounter } from './platform/rate-counter.ts';
import { Scheduler } from './platform/scheduler.ts';
import { newSecret } from './platform/secrets.ts';
import { SetupError } from './platform/setup-error.ts';
import { SharedCache } from './platform/shared-cache.ts';
import { facilitiesOn } from './platform/sharing.ts';
import { Targets } from './platform/targets.ts';
import { Tasks } from './platform/tasks.ts';
import { Turnstile } from './platform/turnstile.ts';
import { startSummaries } from './reports/catching-up.ts';
import type { Hosting } from './shops/parties.ts';
import { Shops } from './shops/shops.ts';
import { startRetention } from './upkeep/retention.ts';
import { rotateSecret } from './upkeep/rotation.ts';
import { Counters } from './verticals/counters.ts';
import { Flights } from './verticals/flights/vertical.ts';
import { importOnSchedule } from './verticals/retail/import/schedule.ts';
import { Retail } from './verticals/retail/vertical.ts';
import { Stays } from './verticals/stays/vertical.ts';
import { SuppliedFlights } from './verticals/supplied-flights/vertical.ts';
import { SuppliedStays } from './verticals/supplied-stays/vertical.ts';

export interface Assembly {
  url: string;
  services: Services;
  /** Answers a request that another listener took. */
  route: App['routing'];
}

/** Given when another app does the listening. */
export interface Mounting extends Pick<Hosting, 'adapters'> {
  url: string;
}

/** Runs before the first request is taken. */
export type Prepare = (services: Services) => Promise<void>;

const generated = (dataDir: string, note: 'secret' | 'admin-key', prefix: string): string =>
  readNote(dataDir, note) ?? writeNote(dataDir, note, newSecret(prefix));

async function openPlatform(config: Config, log: Logger, { prisma, store, reads }: Database): Promise<Platform> {
  const secrets = await openInstallation(prisma, config, config.secret ?? generated(config.dataDir, 'secret', 'tgs'));
  const clock = new Clock(prisma, config.sandbox);
  await clock.sync();
  const embedded = !config.databaseUrl;
  const parts = { prisma, store, reads, embedded, secrets, clock, log };
  return { ...parts, outbox: new Outbox(parts), scheduler: new Scheduler(log) };
}

/** Without Redis, each process counts its own rate limits, keeps its own cache and runs its own jobs. */
async function joinFleet(
  { redisUrl }: Config,
  { outbox, secrets, clock, log }: Platform,
  resources: AsyncDisposableStack,
): Promise<Pick<Services, 'rateCounter' | 'locks'> & { cache: SharedCache }> {
  if (!redisUrl) return { rateCounter: new RateCounter(), cache: new SharedCache(clock) };
  const [{ redisLocks }, { connectRedis }, { startQueue }] = await Promise.all([
    import('./platform/locks.ts'),
    import('./platform/redis.ts'),
    import('./platform/queue.ts'),
  ]);
  const redis = await connectRedis(redisUrl, log);
  resources.defer(() => redis.disconnect());
  // Installations that share a Redis must not take each other's jobs, locks or rate limits.
  const installation = secrets.keyedHash('queue').slice(0, 8);
  const queue = startQueue(redis, `jobs-${installation}`, () => outbox.sweep());
  resources.defer(queue.stop);
  outbox.deliverThrough(queue);
  const cache = new SharedCache(clock, redis, `tillgate:cache:${installation}`);
  return {
    rateCounter: new RateCounter(redis, `tillgate:rate:${installation}`),
    cache,
    locks: redisLocks(redis, `tillgate:lock:${installation}`),
  };
}

async function createHosting(
  config: Config,
  { clock }: Platform,
  localUrl: () => string,
  resources: AsyncDisposableStack,
): Promise<Hosting> {
  const hosting = { durable: config.databaseUrl !== undefined, privateBackends: config.privateBackends };
  if (!config.sandbox) return hosting;
  if (cluster.isWorker) return { ...hosting, simulate: (await import('./sandbox/workers.ts')).withoutSimulators };
  const simulators = await (await import('./sandbox/simulators.ts')).startSimulators(localUrl, () => clock.nowMs());
  resources.defer(simulators.close);
  return { ...hosting, simulate: simulators.simulate };
}

/** The sandbox reaches no real mailbox unless it is told where to send. */
async function mailFor(
  { mailUrl, mailFrom, mailPerSecond, sandbox }: Config,
  resources: AsyncDisposableStack,
): Promise<{ mailer?: Mailer; inbox?: Inbox }> {
  if (mailUrl) return { mailer: new Mailer(routeOf(mailUrl), mailFrom, mailPerSecond) };
  if (!sandbox || cluster.isWorker) return {};
  const { route, inbox, close } = await (await import('./sandbox/ses/simulator.ts')).startSesSimulator();
  resources.defer(close);
  return { mailer: new Mailer(route, mailFrom, mailPerSecond), inbox };
}

async function listen(app: App, { host, port }: Config): Promise<string> {
  await app.listen({ host, port }).catch((error: NodeJS.ErrnoException) => {
    throw new SetupError(`Cannot listen on ${host}:${port} (${error.code}). Set PORT or HOST to a free address.`);
  });
  return app.listeningOrigin.replace(/0\.0\.0\.0|\[::\]/, '127.0.0.1');
}

/** The one place where the parts are put together. */
export async function assemble(
  config: Config,
  log: Logger,
  database: Database,
  resources: AsyncDisposableStack,
  prepare?: Prepare,
  mounting?: Mounting,
): Promise<Assembly> {
  let url = '';
  const platform = await openPlatform(config, log, database);
  const { cache, ...fleet } = await joinFleet(config, platform, resources);
  const hosting = { ...(await createHosting(config, platform, () => url, resources)), adapters: mounting?.adapters };
  const shops = new Shops(platform, hosting, facilitiesOn(platform, cache, fleet.rateCounter));
  const { mailer, inbox } = await mailFor(config, resources);
  const events = acpEvents(() => services.publicUrl());
  const services: Services = {
    ...platform,
    shops,
    callers: new Callers(platform, shops),
    journal: new Journal(platform),
    counters: new Counters(platform.reads),
    bookings: new Tasks(Infinity, log),
    entrance: new Turnstile(),
    followers: [
      cancelWithSupplier,
      invoiceFollower,
      keepTaxRecords,
      disruptionFollower,
      eventFollower(platform.clock, events),
      ...(mailer ? [mailFollower] : []),
    ],
    verticals: [
      new Flights(platform),
      new SuppliedFlights(platform),
      new Stays(platform),
      new SuppliedStays(platform),
      new Retail(platform),
    ],
    ...fleet,
    adminKey: config.adminKey ?? generated(config.dataDir, 'admin-key', 'tga'),
    advisor: advisorFor(() => services, config.model),
    sandbox: config.sandbox,
    sendsMail: mailer !== undefined,
    inbox,
    publicUrl: () => config.publicUrl ?? url,
  };
  const app = await buildApp(services, config);
  await prepare?.(services);
  await app.ready();
  url = mounting?.url ?? (await listen(app, config));
  // The simulators are told where to send a shop's webhooks when it is read, and only now is that known.
  shops.forget();
  sendEvents(services, events, new Targets(config.sandbox));
  if (mailer) sendMails(services, mailer, linksUnder(services.publicUrl()));
  mailApprovers(services, mailer, (id, secret) => approvalUrl(services.publicUrl(), id, secret));
  if (mailer) mailInvitations(services, mailer, (token) => consoleUrl(services.publicUrl(), token));
  resources.defer(startOauthWork(services, mailer));
  const interruptFeeds = sendFeeds(services, new Targets(config.sandbox));
  resources.defer(startBackground(services));
  resources.defer(startDesk(services));
  resources.defer(startRetention(services));
  resources.defer(rotateSecret(platform));
  resources.defer(discardOldNotes(platform));
  resources.defer(startSummaries(services));
  resources.defer(forgetOldDeliveries(services));
  resources.defer(interruptFeeds);
  resources.defer(importOnSchedule(services, new Targets(config.sandbox)));
  resources.defer(() => app.close());
  if (!config.databaseUrl) writeNote(config.dataDir, 'url', url);
  return { url, services, route: app.routing };
}
