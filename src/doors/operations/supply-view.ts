// What a search says of the suppliers behind it.
import { z } from 'zod';
import { ABSENCES, type Unavailable } from '../../verticals/supply.ts';

export const unavailableFields = {
  unavailable: z
    .array(z.object({ supplier: z.string(), reason: z.enum(ABSENCES), message: z.string() }))
    .optional()
    .describe('Suppliers whose offers are missing from this answer.'),
};

export const renderUnavailable = (unavailable: Unavailable[] = []) => ({
  unavailable: unavailable.length > 0 ? unavailable : undefined,
});

/** For each offer. */
export const supplyFields = {
  supplier: z.string().optional().describe("Absent for the shop's own."),
  not_bookable: z.string().optional().describe('Why this shop can show it, but not sell it.'),
};
