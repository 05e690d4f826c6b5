import { type Html, html } from '../../platform/html.ts';
import type { Paper } from '../../verticals/port.ts';

function section({ heading, rows }: Paper['sections'][number]): Html {
  const facts = rows.map(([label, text]) => html`<div><dt>${label}</dt><dd>${text}</dd></div>`);
  return html`<section class="stack"><h2>${heading}</h2><dl class="facts">${facts}</dl></section>`;
}

export const itinerary = ({ sections }: Paper): Html | undefined =>
  sections.length > 0 ? html`<div class="card itinerary">${sections.map(section)}</div>` : undefined;

export function conditions(paper: Paper | undefined): Html | undefined {
  if (!paper?.conditions.length) return undefined;
  const items = paper.conditions.map((text) => html`<li>${text}</li>`);
  return html`<section class="stack"><h2>Conditions</h2><ul class="conditions">${items}</ul></section>`;
}
