import { Refusal } from './refusal.ts';

/** The entity tags of a conditional write (RFC 9110, section 13), without their quotes. `*` matches any tag. */
export interface Precondition {
  ifMatch?: string[];
  ifNoneMatch?: string[];
}

/** Also drops a `W/` prefix, which a compressing proxy such as nginx adds to the ETag that the client receives. */
export const unquoteEtag = (etag: string): string => etag.trim().replace(/^(?:W\/)?"(.*)"$/, '$1');

/**
 * Throws unless `precondition` holds for `currentEtag`, which is undefined if the resource does not exist.
 * Call it in the write's transaction, under the lock that the resource's writers take.
 */
export function checkPrecondition(
  { ifMatch, ifNoneMatch }: Precondition,
  resourceName: string,
  currentEtag: string | undefined,
): void {
  const matchesEtag = (etags: string[]): boolean =>
    currentEtag !== undefined && (etags.includes('*') || etags.includes(currentEtag));
  if (ifMatch && !matchesEtag(ifMatch)) {
    const cause =
      currentEtag === undefined
        ? 'does not exist, so If-Match cannot match. Nothing was saved.'
        : 'has changed since the ETag in If-Match was read. Nothing was saved. Read it again, and repeat your change.';
    throw new Refusal('precondition_failed', 'precondition_failed', `The ${resourceName} ${cause}`);
  }
  if (ifNoneMatch && matchesEtag(ifNoneMatch)) {
    throw new Refusal(
      'precondition_failed',
      'already_exists',
      `The ${resourceName} already exists. Nothing was saved.`,
    );
  }
}
