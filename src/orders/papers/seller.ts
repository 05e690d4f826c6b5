import type { Shop } from '../../shops/shop.ts';

export function sellerOfRecord({ name, seller }: Pick<Shop, 'name' | 'seller'>): string[] {
  if (!seller) return [`Sold by ${name}`];
  const { line_one, line_two, city, state, postal_code } = seller.address;
  const address = [line_one, line_two, city, state, postal_code].filter(Boolean).join(', ');
  const contact = [seller.email, seller.phone].filter(Boolean).join(', ');
  return [`Sold by ${seller.legal_name}`, address, contact].filter(Boolean);
}
