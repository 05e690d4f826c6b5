/** One request, with a JSON body unless it is given as text or bytes. A header set to undefined is left out. */
export async function send(method, url, { body, headers = {} } = {}) {
  const raw = typeof body === 'string' || body instanceof Uint8Array;
  const all = { ...(body !== undefined && { 'content-type': 'application/json' }), ...headers };
  const response = await fetch(url, {
    method,
    headers: Object.fromEntries(Object.entries(all).filter(([, value]) => value !== undefined)),
    body: raw ? body : JSON.stringify(body),
    redirect: 'manual',
  });
  const text = await response.text();
  const isJson = response.headers.get('content-type')?.match(/(?<!nd)json/);
  return {
    status: response.status,
    headers: Object.fromEntries(response.headers),
    cookies: response.headers.getSetCookie(),
    text,
    body: isJson ? JSON.parse(text) : undefined,
  };
}
