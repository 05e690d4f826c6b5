import { createContext, use } from 'react';
import { ROLES, type Role } from '../../src/authority/operators/roles.ts';
import type { Answer } from '../api/client.ts';

export type { Role };
export type Session = Answer<'GET /session'>;
type Shop = Session['shops'][number];

/** Who is signed in, and the shop in view. */
export const Place = createContext<{ session: Session; shop: Shop } | undefined>(undefined);

function usePlace() {
  const place = use(Place);
  if (!place) throw new Error('This screen is outside any shop');
  return place;
}

export const useSession = (): Session => usePlace().session;
export const useShop = (): Shop => usePlace().shop;

/** Only decides what is shown. The API decides what is done. */
export const useMay = (least: Role): boolean => ROLES.indexOf(useShop().role) >= ROLES.indexOf(least);
