import { exponentOf, parseDecimal, toDecimal } from '../../src/core/money.ts';
import { Failure } from '../api/client.ts';

/** An amount as it is typed: 1999 in usd is "19.99". */
export const typed = (amountMinor: number, currency: string): string => toDecimal(amountMinor, exponentOf(currency));

/** Commas are dropped only where they can only be grouping: "1,250" and "1,25,000", but never "12,50". */
const ungrouped = (text: string): string =>
  /^[1-9]\d{0,2}(,\d{2,3})*,\d{3}(\.\d*)?$/.test(text) ? text.replaceAll(',', '') : text;

/** What was typed into a form. A blank field is undefined, and a bad one throws under its name. */
export class Entries {
  readonly #data: FormData;

  constructor(data: FormData) {
    this.#data = data;
  }

  /** Untrimmed, as a password must be. */
  exact(name: string): string {
    return String(this.#data.get(name) ?? '');
  }

  text<Value extends string = string>(name: string): Value | undefined {
    return (this.exact(name).trim() || undefined) as Value | undefined;
  }

  required<Value extends string = string>(name: string): Value {
    return this.text<Value>(name) ?? this.refuse(name, 'Fill this in.');
  }

  ticked(name: string): boolean {
    return this.#data.has(name);
  }

  all<Value extends string = string>(name: string): Value[] {
    return this.#data.getAll(name) as Value[];
  }

  whole(name: string): number | undefined {
    const text = this.text(name);
    if (text === undefined) return undefined;
    return parseDecimal(ungrouped(text), 0) ?? this.refuse(name, 'Write a whole number, such as 12.');
  }

  amount(name: string, currency: string): number | undefined {
    const text = this.text(name);
    if (text === undefined) return undefined;
    const places = exponentOf(currency);
    // Where there are three decimals, "1,250" could be either.
    const amountMinor = parseDecimal(places === 3 ? text : ungrouped(text), places);
    return (
      amountMinor ??
      this.refuse(name, `Write an amount in ${currency.toUpperCase()}, such as ${typed(1250, currency)}.`)
    );
  }

  async yaml<Document>(name: string): Promise<Document> {
    const { parseYaml } = await import('../../src/core/parse-yaml.ts');
    let document: unknown;
    try {
      document = parseYaml(this.exact(name)) ?? {};
    } catch (error) {
      this.refuse(name, (error as Error).message.replace(/:\n.*/s, '.'));
    }
    if (typeof document !== 'object' || Array.isArray(document))
      this.refuse(name, 'Write fields, each as name: value.');
    return document as Document;
  }

  refuse(name: string, message: string): never {
    throw new Failure(message, 400, name);
  }
}
