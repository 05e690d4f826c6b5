const BUYERS_LINK = /(\/(?:orders|checkout)\/(?:ord|cs)_[\da-f]+\/)[\da-f]{30}/g;

/** A buyer's link can change or cancel a booking, so no answer gives one to someone who may only read. */
export const withoutLinkSecrets = (text: string): string => text.replace(BUYERS_LINK, '$1withheld');
