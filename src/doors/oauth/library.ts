import type { IncomingMessage } from 'node:http';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { ErrorOut, Provider } from 'oidc-provider';
import { SignIn } from '../../authority/oauth/sign-in.ts';
import { notFound, Refusal } from '../../core/refusal.ts';
import type { Targets } from '../../platform/targets.ts';
import type { Services } from '../door.ts';
import { basePath } from '../links.ts';

/** What went wrong, in the library's terms. A sign-in that has lapsed is a link that no longer works. */
function asFailure(error: Error, { error: code, error_description }: Partial<ErrorOut> = {}): Error {
  if (error.name === 'SessionNotFound') return notFound('sign-in');
  return !code || code === 'server_error' ? error : new Refusal('invalid', code, error_description ?? code);
}

/** The bridge from Fastify to oidc-provider, which is loaded by the first request that needs it. */
export class Library {
  #provider?: Promise<Provider>;
  /** Errors that the library may not send to a client's redirect URI, and so leaves to our pages. */
  readonly #failures = new WeakMap<IncomingMessage, Error>();
  readonly #services: Services;
  readonly #targets: Targets;

  constructor(services: Services, targets: Targets) {
    this.#services = services;
    this.#targets = targets;
  }

  /** The library reads the request's body and writes the reply itself. */
  async answer({ raw }: FastifyRequest, reply: FastifyReply): Promise<void> {
    const provider = await this.#load();
    // Its links and cookies follow the public URL, whatever the request says.
    const { protocol, host } = new URL(provider.issuer);
    Object.assign(raw.headers, { 'x-forwarded-proto': protocol.slice(0, -1), 'x-forwarded-host': host });
    Object.assign(raw, { baseUrl: basePath(provider.issuer) });
    for (const [name, value = ''] of Object.entries(reply.getHeaders())) reply.raw.setHeader(name, value);
    await provider.callback()(raw, reply.raw);
    const failure = this.#failures.get(raw);
    if (failure) throw failure;
    reply.hijack();
  }

  /** The sign-in in the URL, if this is the browser that began it. */
  async signInOf({ raw, params }: FastifyRequest, reply: FastifyReply): Promise<SignIn> {
    const provider = await this.#load();
    const interaction = await provider.interactionDetails(raw, reply.raw).catch((error) => {
      throw asFailure(error);
    });
    if (interaction.uid !== (params as { signIn: string }).signIn) throw notFound('sign-in');
    return SignIn.of(this.#services, provider, interaction);
  }

  #load(): Promise<Provider> {
    this.#provider ??= import('../../authority/oauth/provider.ts').then(({ createProvider }) =>
      createProvider(this.#services, this.#targets, (ctx, out, error) => {
        ctx.respond = false;
        this.#failures.set(ctx.req, asFailure(error, out));
      }),
    );
    return this.#provider;
  }
}
