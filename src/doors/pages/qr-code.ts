import { Html, html } from '../../platform/html.ts';

export async function qrCode(text: string, label: string): Promise<Html> {
  // Slow to load, and most processes never need it.
  const { toSVG } = await import('@bwip-js/node');
  // The drawing holds only paths: the text itself is not in its markup.
  return html`<div class="qr" role="img" aria-label="${label}">${new Html(toSVG({ bcid: 'qrcode', text }))}</div>`;
}
