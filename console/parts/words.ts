import { capitalised } from '../../src/core/words.ts';

export { displayMoney as money } from '../../src/core/display-money.ts';

/** `ready_for_payment` becomes "Ready for payment". */
export const sentence = (code: string): string => capitalised(code.replace(/[_.]/g, ' '));

export const count = (number: number): string => number.toLocaleString('en');

export const percent = (part: number, whole: number): string => (whole ? `${Math.round((part / whole) * 100)}%` : '–');

export function duration(seconds: number): string {
  if (seconds < 90) return `${Math.round(seconds)} s`;
  if (seconds < 5400) return `${Math.round(seconds / 60)} min`;
  return seconds < 172_800 ? `${(seconds / 3600).toFixed(1)} h` : `${Math.round(seconds / 86_400)} days`;
}

/** The texts among some values that the API leaves untyped, in a row. */
export const joined = (values: unknown[], separator = ' · '): string =>
  values.filter((value) => typeof value === 'string' && value).join(separator);
