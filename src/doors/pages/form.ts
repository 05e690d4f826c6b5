import type { z } from 'zod';
import { Refusal } from '../../core/refusal.ts';
import { capitalised } from '../../core/words.ts';
import { type Html, html } from '../../platform/html.ts';
import { isStorable } from '../../platform/storable.ts';
import type { App } from '../door.ts';

const MAX_FORM_BYTES = 16 * 1024;

export type Values = Record<string, string | undefined>;

/** A form's values, and what is wrong with them, by field. */
export interface Filled {
  values: Values;
  errors: Values;
}

/** What the buyer typed cannot be used. The page shows it again, with these errors. */
export class Mistakes extends Refusal {
  readonly errors: Values;

  constructor(errors: Values) {
    super('invalid', 'invalid_form', 'The form has mistakes.');
    this.errors = errors;
  }
}

export function acceptForms(app: App): void {
  app.removeAllContentTypeParsers();
  const options = { parseAs: 'string', bodyLimit: MAX_FORM_BYTES } as const;
  app.addContentTypeParser('application/x-www-form-urlencoded', options, async (_request: unknown, body: string) => {
    const entries = [...new URLSearchParams(body)];
    if (!entries.flat().every(isStorable)) throw new Refusal('invalid', 'invalid', 'A form may not hold a NUL.');
    return Object.fromEntries(entries.map(([name, value]) => [name, value.trim()]));
  });
}

export const errorsIn = (error: z.ZodError | undefined): Values =>
  Object.fromEntries(error?.issues.map(({ path, message }) => [path[0], message]) ?? []);

export function readForm<Schema extends z.ZodType>(schema: Schema, values: Values): z.output<Schema> {
  const result = schema.safeParse(values);
  if (result.success) return result.data;
  throw new Mistakes(errorsIn(result.error));
}

export interface Field {
  name: string;
  label: string;
  autocomplete?: string;
  type?: 'email' | 'tel' | 'date';
  optional?: boolean;
  /** Neither required nor marked optional: it depends on the other fields. */
  maybe?: boolean;
  hint?: string;
  half?: boolean;
  /** Brings up a phone's keypad. */
  numeric?: boolean;
  /** All that it may be, in lower case. */
  choices?: readonly string[];
}

const option = (choice: string, value: string | undefined): Html =>
  html`<option value="${choice}" ${choice === value && 'selected'}>${capitalised(choice)}</option>`;

function input(field: Field, { values, errors }: Filled, focus: boolean): Html {
  const { name, label, autocomplete = 'off', type = 'text', optional, maybe, hint, half } = field;
  const error = errors[name];
  const note = error ?? hint;
  const state = html`${!optional && !maybe && 'required'} ${focus && 'autofocus'} ${error && html`aria-invalid="true"`}
      ${note && html`aria-describedby="${name}-note"`}`;
  const control = field.choices
    ? html`<select id="${name}" name="${name}" ${state}>${['', ...field.choices].map((choice) => option(choice, values[name]))}</select>`
    : html`<input id="${name}" name="${name}" type="${type}" value="${values[name]}" autocomplete="${autocomplete}"
      ${field.numeric && html`inputmode="numeric"`} ${state}>`;
  return html`<div class="field${half && ' half'}">
    <label for="${name}">${label}${optional && html` <span class="optional">(optional)</span>`}</label>
    ${control}
    ${note && html`<small id="${name}-note" class="${error ? 'error' : 'hint'}">${note}</small>`}</div>`;
}

/** The first field at fault takes the focus, which also brings it into view on a phone. */
export function inputs(fields: readonly Field[], filled: Filled): Html | undefined {
  if (fields.length === 0) return undefined;
  const first = fields.find(({ name }) => filled.errors[name]);
  return html`<div class="fields">${fields.map((field) => input(field, filled, field === first))}</div>`;
}

export const hidden = (name: string, value: string | undefined): Html =>
  html`<input type="hidden" name="${name}" value="${value}">`;

export const form = (action: string, content: Html, layout: 'stack' | 'inline' = 'stack'): Html =>
  html`<form class="${layout}" method="post" action="${action}">${content}</form>`;
