import { z } from 'zod';
import type { Oversold } from '../../verticals/overselling.ts';

const MAX_SHOWN = 1000;

export const oversoldFields = {
  oversold: z
    .array(z.object({ what: z.string(), sold: z.int(), capacity: z.int() }))
    .optional()
    .describe('Present where more is now sold than there is room for. The first 1,000.'),
};

export const renderOversold = (oversold: Oversold[]) => ({
  oversold: oversold.length > 0 ? oversold.slice(0, MAX_SHOWN) : undefined,
});
