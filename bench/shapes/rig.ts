import { type Load, measure, type Target } from '../load.ts';
import type { Hosting, Servers } from '../servers.ts';

/** What every shape is given. */
export interface Rig extends Hosting {
  servers: Servers;
  load: Load;
  rounds: number;
  apiVersion: string;
  nodeFlags: string[];
  peer?: Pick<Target, 'url' | 'key'>;
  soakMinutes: number;
}

/** Long enough for the JIT to settle, and for every product to have been read once. */
const WARM_UP_SECONDS = 12;

export const warmUp = (target: Target, load: Load) => measure(target, { ...load, seconds: WARM_UP_SECONDS });

export async function warmTillgate(rig: Rig, hosting: Hosting = {}, providerDelayMs = 0) {
  const { servers, nodeFlags, apiVersion, redisUrl } = rig;
  const providerUrl = await servers.provider(providerDelayMs);
  const tillgate = await servers.tillgate(providerUrl, nodeFlags, { redisUrl, ...hosting });
  const target = { name: 'Tillgate', apiVersion, providerUrl, ...tillgate };
  await warmUp(target, rig.load);
  return target;
}
