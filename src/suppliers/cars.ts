import type { Point } from '../verticals/places/distance.ts';
import type { Reply } from './port.ts';

// Hire cars, which can be searched but not booked.

export interface Handover {
  near: Point;
  /** By the clock at the desk: "2027-02-15" and "10:30". */
  day: string;
  time: string;
}

export interface CarRequest {
  pickup: Handover;
  dropoff: Handover;
  driver: { age: number; country: string };
}

export interface Desk {
  name: string;
  address?: string;
  /** How to get to it: "shuttle", say. */
  access?: string;
}

/** What is absent is unknown. */
export interface SuppliedCar {
  company: string;
  model: string;
  category: string;
  transmission?: 'automatic' | 'manual';
  fuel?: string;
  seats?: number;
  largeBags?: number;
  /** "unlimited", or "300 miles". */
  mileage?: string;
  pickup: Desk;
  dropoff: Desk;
  paidAtDesk: boolean;
  currency: string;
  /** For the whole hire. */
  totalMinor: number;
}

export interface CarSupply {
  search(request: CarRequest, timeoutMs: number): Promise<Reply<SuppliedCar[]>>;
}
