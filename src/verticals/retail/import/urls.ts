import { MAX_URL_CHARS } from './limits.ts';

const HOST = /^(?:[\w.-]+|\[[\da-f:]+\])$/;
/** What browsers leave as it is but RFC 3986 forbids: brackets, bars, a stray percent sign. */
const FORBIDDEN = /[^\w\-.~!$&'()*+,;=:@/?%]|%(?![\da-f]{2})/gi;

/** Most URLs, which parsing would leave as they are. */
const PLAIN_URL = /^https?:\/\/(?!.*xn--)(?:[a-z\d-]+\.)+[a-z]+(?:\/(?!\.)[\w.~-]*)+(?:\?[\w=&.-]+)?$/;

const escaped = (part: string): string => part.replace(FORBIDDEN, encodeURIComponent);

/** An http(s) URL as a strict URI, without any user name and password; undefined for anything else. */
export function urlOf(text: string): string | undefined {
  if (PLAIN_URL.test(text) && text.length <= MAX_URL_CHARS) return text;
  const url = /^https?:\/\//i.test(text) ? URL.parse(text) : null;
  if (!url || !HOST.test(url.hostname)) return undefined;
  const uri = url.origin + escaped(url.pathname + url.search) + (url.hash && `#${escaped(url.hash.slice(1))}`);
  return uri.length <= MAX_URL_CHARS ? uri : undefined;
}
