/** Stripe's minimums, where they differ from the usual one. For rupees, the ₹1 that India's gateways ask. */
const LEAST_MINOR: Record<string, number> = {
  aed: 200,
  czk: 1500,
  dkk: 250,
  gbp: 30,
  hkd: 400,
  huf: 17_500,
  inr: 100,
  mxn: 1000,
  myr: 200,
  nok: 300,
  pln: 200,
  ron: 200,
  sek: 300,
  thb: 1000,
};
const USUAL_LEAST_MINOR = 50;

/** Below this, a provider may refuse to charge at all. */
export const leastChargeMinor = (currency: string): number => LEAST_MINOR[currency] ?? USUAL_LEAST_MINOR;
