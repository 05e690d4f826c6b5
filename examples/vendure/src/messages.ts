// The parts of openapi/backend.json that this connector reads.

export interface Basket {
  currency: string;
  items: { id: string; quantity: number }[];
  buyer: { name?: string; email?: string; phone?: string };
  address?: {
    name: string;
    company?: string;
    line_one: string;
    line_two?: string;
    city: string;
    state: string;
    postal_code: string;
    country: string;
  };
  shipping_id?: string;
  codes: string[];
}

export interface Commit extends Omit<Basket, 'items' | 'shipping_id'> {
  reference: string;
  checkout_id: string;
  test: boolean;
  lines: Basket['items'];
  shipping?: { id: string };
  notes?: string;
  total: number;
  payment?: { provider: string; reference: string };
}

export type Message = ({ type: 'quote' } & Basket) | ({ type: 'commit' } & Commit) | Inquiry;

interface Inquiry {
  type: 'lookup' | 'cancel';
  reference: string;
}

export interface Problem {
  code: 'missing' | 'invalid' | 'region_restricted';
  field: 'address' | 'buyer.email' | 'lines';
  message: string;
}
