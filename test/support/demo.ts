import { expect } from 'vitest';
import { Agent } from './agent.ts';
import { serveApart } from './installation.ts';
import { waitUntil } from './tillgate.ts';

/** `tillgate demo` in a process of its own, once it has printed its keys and links. */
export async function openDemo(env, cwd = undefined, script = undefined) {
  const demo = await serveApart(env, 'demo', cwd, script);
  await waitUntil(() => expect(demo.logs.join('\n')).toContain('tillgate orders'));
  const printed = (pattern) => new RegExp(pattern).exec(demo.logs.join('\n'))[1];
  const agentOf = (shop) => Object.assign(new Agent(demo, printed(`Key for ${shop} +(\\S+)`)), { shopId: shop });
  return { ...demo, printed, agentOf };
}
