import type { Advisor } from '../assistants/advisor/advising.ts';
import type { Context } from '../checkout/context.ts';

export interface DeskContext extends Context {
  advisor: Advisor;
}
