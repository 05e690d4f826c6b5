import { TRANSITIONS } from '../src/core/transitions.ts';

export const ARCHITECTURE = new URL('../docs/architecture.md', import.meta.url);

/** The page, with its state diagram drawn afresh. A revision that keeps its status gets no arrow. */
export function withStateDiagram(page: string): string {
  const arrows = Object.entries(TRANSITIONS).flatMap(([from, targets]) =>
    (targets.length > 0 ? targets : ['[*]']).filter((to) => to !== from).map((to) => `  ${from} --> ${to}\n`),
  );
  const [before, after] = page.split(/(?<=```mermaid\nstateDiagram-v2\n)[^`]*/);
  return `${before}${arrows.join('')}${after}`;
}
