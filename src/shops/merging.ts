type Fields = Record<string, unknown>;

/** These say who is sent the secrets beside them. */
const DESTINATIONS = ['type', 'url', 'api_base', 'host', 'port', 'issuer'];

const isFields = (value: unknown): value is Fields =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Otherwise a secret that is never read back could be had by pointing it at a server of one's own. */
const isRedirected = (stored: Fields, patch: Fields): boolean =>
  DESTINATIONS.some((name) => name in patch && (patch[name] ?? undefined) !== stored[name]);

function mergedFields(stored: Fields, patch: Fields): Fields {
  const patched = Object.entries(patch).map(([name, value]) => [name, merged(stored[name], value)]);
  const all = Object.entries({ ...stored, ...Object.fromEntries(patched) });
  return Object.fromEntries(all.filter(([name]) => patch[name] !== null));
}

/** A list is replaced, but an entry with a URL that was already there keeps whatever it does not restate. */
function mergedList(stored: unknown, patch: unknown[]): unknown[] {
  const earlier: Fields[] = Array.isArray(stored) ? stored : [];
  return patch.map((entry) => {
    if (!isFields(entry) || !entry.url) return entry;
    const sameUrl = earlier.filter(({ url }) => url === entry.url);
    return merged(
      sameUrl.find(({ id }) => id === entry.id),
      entry,
    );
  });
}

function merged(stored: unknown, patch: unknown): unknown {
  if (Array.isArray(patch)) return mergedList(stored, patch);
  if (!isFields(patch)) return patch;
  return mergedFields(isFields(stored) && !isRedirected(stored, patch) ? stored : {}, patch);
}

/** JSON Merge Patch (RFC 7386), made so that a shop as it was read back can be edited and sent again. */
export function withPatch(document: Fields, patch: Fields): Fields {
  // Here null is a setting, and not the lack of one.
  const off = patch.three_d_secure === null ? { three_d_secure: null } : {};
  return { ...mergedFields(document, patch), ...off };
}
