import { Controller, Inject, Post, Req, Res } from '@nestjs/common';
import { ConfigService, PluginCommonModule, RequestContextService, VendurePlugin } from '@vendure/core';
import { type Request, type Response, raw } from 'express';
import { Webhook } from 'standardwebhooks';
import { Carts } from './carts';
import type { Message } from './messages';
import { TillgateOutcome } from './outcome';
import { Quotes } from './quotes';
import { Sales } from './sales';

interface Options {
  /** The same as in Tillgate's shop file. */
  secret: string;
  /** Without it, the default channel. */
  channelToken?: string;
}

let options: Options;

@Controller('tillgate')
class TillgateController {
  @Inject(RequestContextService) private contexts!: RequestContextService;
  @Inject(ConfigService) private config!: ConfigService;
  @Inject(Quotes) private quotes!: Quotes;
  @Inject(Sales) private sales!: Sales;

  @Post()
  async receive(@Req() request: Request, @Res() response: Response) {
    let message: Message;
    try {
      message = new Webhook(options.secret).verify(request.body, request.headers as Record<string, string>) as Message;
    } catch {
      return response.sendStatus(401);
    }
    const reply = await this.#answer(message);
    return reply ? response.status(200).json(reply) : response.sendStatus(501);
  }

  async #answer(message: Message): Promise<object | undefined> {
    const ctx = await this.contexts.create({ apiType: 'shop', channelOrToken: options.channelToken });
    this.#checkMinorUnits(ctx.currencyCode);
    if (message.type === 'quote') return this.quotes.quote(ctx, message);
    const { type, reference } = message;
    if (type === 'commit') return { reference, ...(await this.sales.commit(ctx, message)) };
    if (type === 'lookup' || type === 'cancel') return { reference, ...(await this.sales[type](ctx, reference)) };
    return undefined;
  }

  /** By default Vendure counts every currency in hundredths, and 100 yen must not be charged as 10,000. */
  #checkMinorUnits(currency: string): void {
    const digits = new Intl.NumberFormat('en', { style: 'currency', currency }).resolvedOptions().maximumFractionDigits;
    if (digits === (this.config.entityOptions.moneyStrategy?.precision ?? 2)) return;
    throw new Error(`Tillgate counts ${currency} to ${digits} places. Give the MoneyStrategy that precision.`);
  }
}

/** Serves Tillgate's quote, commit, lookup and cancel at POST /tillgate. */
@VendurePlugin({
  imports: [PluginCommonModule],
  controllers: [TillgateController],
  providers: [Carts, Quotes, Sales],
  entities: [TillgateOutcome],
  compatibility: '^3.8.0',
  configuration(config) {
    // The signature is over the bytes as they came.
    const handler = raw({ type: 'application/json', limit: '1mb' });
    config.apiOptions.middleware.push({ route: '/tillgate', handler, beforeListen: true });
    return config;
  },
})
class TillgatePlugin {}

export function tillgatePlugin(given: Options) {
  options = given;
  return TillgatePlugin;
}
