export const MAX_XML_DEPTH = 32;
/** Memory for the parents of variants that are listed far from them. */
export const MAX_DISTANT_PARENTS_BYTES = 128 * 2 ** 20;

/** A row that exceeds one of these is skipped. */
export const MAX_ID_CHARS = 255;
export const MAX_STOCK_UNITS = 1_000_000_000;

/** Longer text is cut, and a longer URL is dropped. */
export const MAX_LABEL_CHARS = 500;
export const MAX_DESCRIPTION_CHARS = 5_000;
export const MAX_MARKUP_CHARS = 100_000;
export const MAX_URL_CHARS = 2_048;
