// What every view needs of its host, in MCP Apps' JSON-RPC over postMessage.
const main = document.querySelector('main');
const awaited = new Map();
let lastId = 0;

const post = (message) => parent.postMessage({ jsonrpc: '2.0', ...message }, '*');

function ask(method, params) {
  post({ id: ++lastId, method, params });
  return new Promise((resolve, reject) => awaited.set(lastId, { resolve, reject }));
}

/** Strings become text nodes, so nothing that a merchant wrote is ever read as markup. */
export function el(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), className && { className });
  node.append(...children.flat().filter(Boolean));
  return node;
}

const notice = (text) => Object.assign(el('p', 'notice', text), { role: 'alert' });

export const joined = (...parts) => parts.flat().filter(Boolean).join(' · ');

export const draw = (...children) => main.replaceChildren(...children.flat().filter(Boolean));

export const shop = main.dataset;

export function money(amountMinor) {
  const { currency, exponent } = shop;
  const options = { style: 'currency', currency, minimumFractionDigits: Number(exponent) };
  return new Intl.NumberFormat(currency === 'inr' ? 'en-IN' : 'en', options).format(`${amountMinor}e-${exponent}`);
}

/** Off while its action runs. If that fails, the view says why. */
export function button(label, className, action) {
  const node = el('button', className, label);
  node.addEventListener('click', async () => {
    node.disabled = true;
    main.querySelector('.failure')?.remove();
    await action().catch((error) =>
      main.append(el('div', 'failure', notice(error?.message || 'That did not finish.'))),
    );
    node.disabled = false;
  });
  return node;
}

async function askOrFail(method, params, refusal) {
  const result = await ask(method, params);
  if (result.isError) throw new Error(result.structuredContent?.message ?? refusal);
  return result;
}

export const openLink = (url) => askOrFail('ui/open-link', { url }, `Open this link in your browser: ${url}`);

export const callTool = async (name, input) =>
  (await askOrFail('tools/call', { name, arguments: input })).structuredContent;

/** Speaks for the buyer. Only ids and our own words go in, since the model takes it for the buyer's wish. */
export const say = (text) =>
  askOrFail('ui/message', { role: 'user', content: [{ type: 'text', text }] }, `Tell the assistant: ${text}`);

function adopt({ theme, styles } = {}) {
  const { style } = document.documentElement;
  if (theme) style.colorScheme = theme;
  for (const [name, value] of Object.entries(styles?.variables ?? {})) style.setProperty(name, value);
}

/** Calls `render` with the tool's answer, once the host has it. */
export async function start(render) {
  const notifications = {
    'ui/notifications/host-context-changed': adopt,
    'ui/notifications/tool-cancelled': () => draw(el('p', 'quiet', 'Stopped.')),
    'ui/notifications/tool-result': ({ isError, structuredContent: answer }) =>
      isError || !answer ? draw(notice(answer?.message ?? 'That did not work.')) : render(answer),
  };
  addEventListener('message', ({ source, data }) => {
    if (source !== parent || data?.jsonrpc !== '2.0') return;
    const { id, method, params, result, error } = data;
    if (!method) awaited.get(id)?.[error ? 'reject' : 'resolve'](error ?? result);
    else if (id === undefined) notifications[method]?.(params);
    else if (['ping', 'ui/resource-teardown'].includes(method)) post({ id, result: {} });
    else post({ id, error: { code: -32601, message: 'Method not found' } });
  });
  draw(el('p', 'quiet', 'One moment…'));
  const appInfo = { name: document.title, version: '1' };
  adopt((await ask('ui/initialize', { appInfo, appCapabilities: {}, protocolVersion: '2026-01-26' })).hostContext);
  post({ method: 'ui/notifications/initialized' });
  new ResizeObserver(() => {
    post({ method: 'ui/notifications/size-changed', params: { height: Math.ceil(main.offsetHeight) } });
  }).observe(main);
}
