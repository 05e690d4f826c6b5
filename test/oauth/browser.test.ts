import { once } from 'node:events';
import { createServer } from 'node:http';
import { Client, StreamableHTTPClientTransport, UnauthorizedError } from '@modelcontextprotocol/client';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { audit, executablePath, launch } from '../browser/chromium.ts';
import { useDedicatedTillgate } from '../support/tillgate.ts';
import { mailedCode } from './connector.ts';
import { startMerchantProvider } from './merchant-provider.ts';

const EMAIL = 'traveller@example.com';

/** The official client, as a desktop assistant runs it: it knows a URL, and listens on loopback for the answer. */
async function startAssistant(url, name) {
  const listener = createServer((_request, response) => response.end('You can close this window.'));
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => listener.close().closeAllConnections());
  const redirectUrl = `http://127.0.0.1:${listener.address().port}/callback`;
  const kept = {};
  const authProvider = {
    redirectUrl,
    clientMetadata: { client_name: name, redirect_uris: [redirectUrl], token_endpoint_auth_method: 'none' },
    redirectToAuthorization: (authorizationUrl) => Object.assign(kept, { authorizationUrl }),
  };
  for (const what of ['ClientInformation', 'Tokens', 'CodeVerifier', 'DiscoveryState']) {
    authProvider[`save${what}`] = (value) => Object.assign(kept, { [what]: value });
    authProvider[what[0].toLowerCase() + what.slice(1)] = () => kept[what];
  }
  const newTransport = () => new StreamableHTTPClientTransport(new URL(url), { authProvider });
  const newClient = () => new Client({ name: 'test', version: '1.0.0' });
  const refused = newTransport();
  await expect(newClient().connect(refused)).rejects.toThrow(UnauthorizedError);
  return {
    signInUrl: kept.authorizationUrl.href,
    async connect(page) {
      await page.waitForURL(`${redirectUrl}?*`);
      await refused.finishAuth(new URL(page.url()).searchParams);
      const client = newClient();
      await client.connect(newTransport());
      onTestFinished(() => client.close());
      return client;
    },
  };
}

describe.skipIf(!executablePath)('a client that knows only a URL, with scripts off', { timeout: 180_000 }, () => {
  const tillgate = useDedicatedTillgate({ REDIS_URL: undefined });
  let browser;
  beforeAll(async () => {
    browser = await launch();
  });
  afterAll(() => browser?.close());

  async function open(url) {
    const page = await browser.newPage({ javaScriptEnabled: false });
    onTestFinished(() => page.close());
    await page.goto(url);
    return page;
  }

  const press = (page, name) => page.getByRole('button', { name }).click();
  const search = async (client) =>
    JSON.stringify(await client.callTool({ name: 'search_products', arguments: { query: 'mug' } }));

  it('gets in by a mailed code, calls a tool, and refreshes by itself', async () => {
    const shop = await tillgate.openShop({ brand: { color: '#1f4e79' } });
    const assistant = await startAssistant(`${shop.server.url}/mcp`, 'Test <b>Assistant</b>');
    const page = await open(assistant.signInUrl);
    await audit(page, 'oauth-sign-in');
    await page.getByLabel('Email').fill(EMAIL);
    await press(page, 'Mail me a code');

    await page.getByLabel('6-digit code').fill('12');
    await press(page, 'Sign in');
    await page.getByText('Enter the 6 digits').waitFor();
    await audit(page, 'oauth-code');
    await page.getByLabel('6-digit code').fill(await mailedCode(shop.server, EMAIL));
    await press(page, 'Sign in');

    await page.getByRole('heading', { name: 'Let Test <b>Assistant</b> use Test Shop for you?' }).waitFor();
    expect(await page.locator('main').innerText()).toContain('an app on this device, at http://127.0.0.1:');
    await audit(page, 'oauth-consent');
    const consentUrl = page.url();
    await press(page, 'Allow');
    const client = await assistant.connect(page);
    expect(await search(client)).toContain('Mug');
    await tillgate.advance(3600);
    expect(await search(client)).toContain('Mug');

    await page.goto(consentUrl);
    await page.getByRole('heading', { name: 'This sign-in has ended' }).waitFor();
    await audit(page, 'oauth-ended');
  });

  it("gets in through the merchant's own provider, to look only", async () => {
    const shop = await tillgate.openShop({ name: 'Second Shop' });
    await startMerchantProvider(shop, { email: EMAIL, email_verified: true });
    const assistant = await startAssistant(`${shop.server.url}/shops/${shop.id}/mcp`, 'Test Assistant');
    const page = await open(assistant.signInUrl);
    await audit(page, 'oauth-merchant');
    await press(page, 'Continue with your Second Shop account');
    await page.getByText(`Signed in as ${EMAIL}`).waitFor();
    await page.getByLabel('Look only').check();
    await press(page, 'Allow');

    const client = await assistant.connect(page);
    expect(await search(client)).toContain('Mug');
    expect((await client.listTools()).tools.map(({ name }) => name)).not.toContain('create_checkout_session');
  });
});
