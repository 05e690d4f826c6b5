// What the printer's thread can draw.
export { renderPdf as invoice } from '../invoices/pdf/render.ts';
export { renderPaper as paper } from './render.ts';
