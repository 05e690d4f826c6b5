// Good requests to what a browser or an OAuth client calls, which the OpenAPI file leaves out.
import { Connector, mailedCode, newEmail, REDIRECT_URI } from '../oauth/connector.ts';
import { startMerchantProvider } from '../oauth/merchant-provider.ts';
import { ADDRESS } from '../support/agent.ts';
import { approvalMail } from '../support/approvals.ts';
import { openPage, postForm } from '../support/buyer.ts';
import { ADMIN_KEY } from '../support/installation.ts';
import { BUYER, EMAIL, newest, someApproval } from './scenes.ts';

function route(name, shops, good = () => ({}), more = {}) {
  const [method, path] = name.split(' ');
  return { name, method, path, shops: [shops].flat(), good, encoding: 'form', ...more };
}

function linkIn(url) {
  const [id, secret] = url.split('/').slice(-2);
  return { id, secret };
}

const valuesOf = (page, name) => page.forms.findLast(({ action }) => action.endsWith(`/${name}`))?.values;

const CHECKOUT = '/checkout/{id}/{secret}';
const EVERY = ['goods', 'flights', 'stays'];

const visiting = async (shop) => ({ params: linkIn((await shop.checkout()).url), query: { checks: 1 } });

const FORMS = {
  details: ['goods', { ...ADDRESS, email: EMAIL, phone: '+12065550100' }],
  travellers: [['flights', 'stays', 'suppliedFlights']],
  business: [['gst', 'flights'], { gstin: BUYER.company.tax_id, business_name: BUYER.company.name }],
  quantity: ['goods', { line_id: 'li_mug', quantity: 1 }],
  shipping: ['goods', { option_id: 'express' }],
  forgo: ['flights'],
  reopen: ['goods'],
  pay: [EVERY, { provider: 'stripe' }],
  authenticate: ['goods'],
};

const checkoutPages = [
  route(`GET ${CHECKOUT}`, EVERY, visiting),
  ...[`GET ${CHECKOUT}/scan`, `GET ${CHECKOUT}/return`, `POST ${CHECKOUT}/return`].map((name) =>
    route(name, 'goods', visiting),
  ),
  ...Object.entries(FORMS).flatMap(([name, [shops, typed]]) => [
    route(`GET ${CHECKOUT}/${name}`, 'goods', visiting),
    route(`POST ${CHECKOUT}/${name}`, shops, async (shop) => {
      const { url } = await shop.checkout();
      return { params: linkIn(url), body: { ...valuesOf(await openPage(url), name), ...typed } };
    }),
  ]),
];

async function confirmed(shop) {
  const { id, url } = await shop.order();
  const { cookies } = await postForm(url, { email: EMAIL });
  const invoice = shop.document.tax.gstin && (await newest(shop, `/invoices?order_id=${id}`));
  return { params: { ...linkIn(url), document: invoice?.id }, headers: { cookie: cookies[0].split(';')[0] } };
}

const approving = async (shop) => ({
  params: linkIn((await approvalMail(shop, await someApproval(shop))).link),
  body: { decision: 'approve', note: 'Fine' },
});

const searching = (shop) => ({
  params: { shop: shop.id, vertical: shop.wanted().place ? 'stays' : 'flights' },
  query: { ...shop.wanted(), adults: 1, rooms: 1 },
});

const otherPages = [
  route('GET /orders/{id}/{secret}', EVERY, confirmed),
  route('POST /orders/{id}/{secret}', 'goods', async (shop) => ({
    params: linkIn((await shop.order()).url),
    body: { email: EMAIL },
  })),
  route('GET /orders/{id}/{secret}/documents/{document}', 'gst', confirmed),
  route('GET /orders/{id}/{secret}/booking', 'stays', confirmed),
  route('GET /orders/{id}/{secret}/trace', 'stays', confirmed),
  ...[
    'GET /approvals/{id}/{secret}',
    'GET /approvals/{id}/{secret}/decision',
    'POST /approvals/{id}/{secret}/decision',
  ].map((name) => route(name, 'guarded', approving)),
  route('GET /search/{shop}/{vertical}', ['flights', 'stays'], searching),
  route('GET /sandbox/inbox', 'goods', () => ({
    query: { mail: '1' },
    headers: { authorization: `Basic ${btoa(`:${ADMIN_KEY}`)}` },
  })),
  route('GET /console/{*}', 'goods', () => ({
    params: { '*': 'orders' },
    headers: { range: 'bytes=0-9', 'if-match': '*' },
  })),
  route('GET /docs/static/{*}', 'goods', () => ({ params: { '*': 'index.css' }, headers: { range: 'bytes=0-9' } })),
];

/** A form of the sign-in's page, which `reach` leads a new browser to. */
const signingIn = (form, reach) => async (shop) => {
  const connector = await Connector.at(shop);
  const { page, typed } = await reach(connector, shop);
  return {
    params: { signIn: /sign-in\/([^/]+)/.exec(page.url)[1], shop: shop.id },
    headers: { cookie: [...connector.visitor.cookies].map((pair) => pair.join('=')).join('; ') },
    query: { state: 'state', code: 'code' },
    body: { ...valuesOf(page, form), ...typed },
  };
};

const atStart = async (connector) => ({ page: await connector.begin(), typed: { email: newEmail() } });
const atConsent = async (connector) => ({ page: await connector.signIn(), typed: { access: 'book' } });

async function atCode(connector, { server }) {
  const email = newEmail();
  return { page: await connector.askForCode(email), typed: { code: await mailedCode(server, email) } };
}

const withMerchant = { prepare: (shop) => startMerchantProvider(shop, {}) };

async function authorising(shop) {
  const { clientId, resource } = await Connector.at(shop);
  const proof = { code_challenge: 'a'.repeat(43), code_challenge_method: 'S256' };
  const optional = { scope: 'read', state: 'state', prompt: 'consent', max_age: 60, response_mode: 'query' };
  return {
    query: { client_id: clientId, response_type: 'code', redirect_uri: REDIRECT_URI, resource, ...proof, ...optional },
  };
}

async function exchanging(shop) {
  const connector = await Connector.at(shop);
  const { clientId, verifier, resource } = connector;
  const code = await connector.allow(await connector.signIn());
  return {
    body: {
      client_id: clientId,
      grant_type: 'authorization_code',
      code,
      code_verifier: verifier,
      redirect_uri: REDIRECT_URI,
      resource,
    },
  };
}

const withTokens = (fields) => async (shop) => {
  const connector = await Connector.at(shop);
  return { body: { client_id: connector.clientId, ...fields((await connector.connect()).refresh_token) } };
};

const registering = (_, mock) => ({
  body: {
    client_name: 'Test',
    redirect_uris: [mock.url],
    logo_uri: mock.url,
    token_endpoint_auth_method: 'none',
    grant_types: ['authorization_code'],
    contacts: [EMAIL],
    software_id: 'test',
  },
});

const SIGN_IN = '/oauth/sign-in/{signIn}';
const METADATA = '/.well-known/oauth-protected-resource';

const oauth = [
  route('GET /.well-known/oauth-authorization-server', 'goods'),
  route(`GET ${METADATA}`, 'goods'),
  route(`GET ${METADATA}/shops/{shop}/mcp`, 'goods', ({ id }) => ({ params: { shop: id } })),
  route('POST /oauth/register', 'goods', registering, { encoding: 'json' }),
  route('GET /oauth/authorize', 'goods', authorising),
  route('POST /oauth/token', 'goods', exchanging),
  route(
    'POST /oauth/token',
    'goods',
    withTokens((refresh_token) => ({ grant_type: 'refresh_token', refresh_token, scope: 'read' })),
  ),
  route(
    'POST /oauth/revoke',
    'goods',
    withTokens((token) => ({ token, token_type_hint: 'refresh_token' })),
  ),
  route(`GET ${SIGN_IN}`, 'goods', signingIn('email', atStart)),
  route('GET /oauth/authorize/{signIn}', 'goods', signingIn('email', atStart), { reads: false }),
  route(`POST ${SIGN_IN}/email`, 'goods', signingIn('email', atStart)),
  route(`GET ${SIGN_IN}/code`, 'goods', signingIn('code', atCode)),
  route(`POST ${SIGN_IN}/code`, 'goods', signingIn('code', atCode)),
  route(`POST ${SIGN_IN}/allow`, 'goods', signingIn('allow', atConsent)),
  route(`POST ${SIGN_IN}/deny`, 'goods', signingIn('deny', atConsent)),
  route(`POST ${SIGN_IN}/merchant`, 'goods', signingIn('merchant', atStart), withMerchant),
  route(`GET ${SIGN_IN}/merchant/{shop}`, 'goods', signingIn('merchant', atStart), withMerchant),
  route('GET /oauth/callback/{shop}', 'goods', ({ id }) => ({
    params: { shop: id },
    query: { state: 'state', code: 'code' },
  })),
];

export const UNDOCUMENTED = [...oauth, ...otherPages, ...checkoutPages];
