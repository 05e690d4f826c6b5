import type { Problem } from '../../core/quote.ts';
import type { Recipient } from '../../core/session.ts';

/** The country code cannot be guessed, so a number without one is no number. */
export function e164Of(phone = ''): string | undefined {
  const dialled = phone.replace(/\(0\)|[\s().-]/g, '').replace(/^00/, '+');
  return /^\+[1-9]\d{6,14}$/.test(dialled) ? dialled : undefined;
}

export function phoneProblems({ phone }: Recipient): Problem[] {
  if (e164Of(phone)) return [];
  const message = 'This booking needs a phone number with its country code, as +442080160508.';
  return [{ code: phone ? 'invalid' : 'missing', field: 'contact.phone', message }];
}
