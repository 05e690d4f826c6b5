// The server answers each message with one JSON body, so the relay needs no SDK, and starts without loading one.
import { randomUUID } from 'node:crypto';
import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { createInterface } from 'node:readline';
import { json } from 'node:stream/consumers';
import { DEFAULT_PORT } from '../../platform/defaults.ts';
import { SetupError } from '../../platform/setup-error.ts';

const START_TIMEOUT_MS = 10_000;
const VERSION_KEY = 'io.modelcontextprotocol/protocolVersion';
const PARSE_ERROR = -32700;
const SERVER_ERROR = -32000;

interface Message {
  id?: string | number | null;
  method?: string;
  params?: { name?: unknown; uri?: unknown; requestId?: unknown; _meta?: Record<string, unknown> };
  result?: unknown;
  error?: { code: number; message: string };
}

interface Server {
  url: string;
  key: string;
}

function serverFrom({ TILLGATE_URL, TILLGATE_KEY, PORT }: NodeJS.ProcessEnv, readOnly = false): Server {
  const key = TILLGATE_KEY?.trim() ?? '';
  if (!/^[!-~]+$/.test(key)) {
    throw new SetupError("Set TILLGATE_KEY to a shop's key. `tillgate keys create NAME` makes one.");
  }
  const base = (TILLGATE_URL?.trim() || `http://127.0.0.1:${PORT || DEFAULT_PORT}`).replace(/\/+$/, '');
  if (!/^https?:$/.test(URL.parse(base)?.protocol ?? '')) {
    throw new SetupError(`Set TILLGATE_URL to the server's address, such as http://127.0.0.1:${DEFAULT_PORT}.`);
  }
  const narrowed = readOnly || base.endsWith('/mcp/read-only');
  return { url: `${base.replace(/\/mcp(\/read-only)?$/, '')}/mcp${narrowed ? '/read-only' : ''}`, key };
}

const asHeader = (value: string): string =>
  /^[!-~]+$/.test(value) ? value : `=?base64?${Buffer.from(value).toString('base64')}?=`;

/** Over HTTP, 2026-07-28 wants these parts of a message said again as headers. Earlier revisions need none. */
function headersFor({ method, params }: Message): Record<string, string> {
  const version = params?._meta?.[VERSION_KEY];
  if (version === undefined) return {};
  const parts = { 'mcp-protocol-version': version, 'mcp-method': method, 'mcp-name': params?.name ?? params?.uri };
  return Object.fromEntries(
    Object.entries(parts).flatMap(([name, value]) => (typeof value === 'string' ? [[name, asHeader(value)]] : [])),
  );
}

/** Not `fetch`, which takes longer to load than all the rest of this command. */
async function post({ url, key }: Server, body: string, extra: object, signal: AbortSignal) {
  const headers = { authorization: `Bearer ${key}`, 'content-type': 'application/json', ...extra };
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    const { request } = url.startsWith('https:') ? https : http;
    request(url, { method: 'POST', headers, signal }, resolve).on('error', reject).end(body);
  });
  const read = (await json(response).catch(() => undefined)) as Message | undefined;
  return { status: response.statusCode, answer: read?.result || read?.error?.code ? read : undefined };
}

const unreachable = ({ url }: Server, { code }: NodeJS.ErrnoException) =>
  `Cannot reach Tillgate at ${url} (${code === 'ABORT_ERR' ? 'no answer' : code}).`;

const notTillgate = ({ url }: Server, status?: number) => `${url} answered ${status}, and not as Tillgate does.`;

async function checkServer(server: Server): Promise<void> {
  const ping = JSON.stringify({ jsonrpc: '2.0', id: 0, method: 'ping' });
  const { status, answer } = await post(server, ping, {}, AbortSignal.timeout(START_TIMEOUT_MS)).catch((error) => {
    throw new SetupError(
      `${unreachable(server, error)} Start it with \`tillgate demo\` or \`tillgate serve\`, or set TILLGATE_URL.`,
    );
  });
  if (!answer) throw new SetupError(`${notTillgate(server, status)} Check TILLGATE_URL.`);
  if (status === 401 || status === 403) {
    throw new SetupError(
      `${server.url} refused TILLGATE_KEY. ${answer.error?.message} \`tillgate keys create NAME\` makes another.`,
    );
  }
}

const write = (message: Message) => process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);

const lost = (cause: string): Message => ({
  error: { code: SERVER_ERROR, message: `${cause} The call may have run: repeat it with the same idempotency_key.` },
});

function parse(line: string): Message | undefined {
  try {
    return JSON.parse(line) ?? undefined;
  } catch {
    return undefined;
  }
}

/** Speaks MCP on stdin and stdout for a running server. Calls run side by side. It ends once stdin has, and all are answered. */
export async function relay({ readOnly }: { readOnly?: boolean }, env = process.env): Promise<void> {
  const server = serverFrom(env, readOnly);
  await checkServer(server);
  // A host starts one relay for a conversation, and its model cannot start another.
  const conversation = { 'agent-session-id': randomUUID() };
  const running = new Map<unknown, AbortController>();

  async function forward(line: string, message: Message): Promise<void> {
    const call = new AbortController();
    running.set(message.id, call);
    const answer = await post(server, line, { ...headersFor(message), ...conversation }, call.signal).then(
      ({ status, answer }) => answer ?? lost(notTillgate(server, status)),
      (error) => lost(unreachable(server, error)),
    );
    running.delete(message.id);
    // A request refused before its body is read is answered with no id.
    if (!call.signal.aborted) write({ ...answer, id: message.id ?? null });
  }

  const unanswered = new Set<Promise<void>>();
  const track = (call: Promise<void>) => unanswered.add(call) && call.then(() => unanswered.delete(call));

  process.stdout.on('error', () => process.exit());
  for await (const line of createInterface(process.stdin)) {
    if (!line.trim()) continue;
    const message = parse(line);
    if (!message) write({ id: null, error: { code: PARSE_ERROR, message: 'Each line must be a JSON-RPC message.' } });
    else if (message.method === 'notifications/cancelled') running.get(message.params?.requestId)?.abort();
    // A server with no session has no use for any other notification.
    else if (message.id !== undefined || !message.method) track(forward(line, message));
  }
  await Promise.all(unanswered);
}
