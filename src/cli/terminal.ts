import { createInterface, type Interface } from 'node:readline';
import { printable } from './output.ts';

/** A conversation on stdin and stdout, typed or piped. A silent one says nothing, and nobody answers it. */
export class Terminal {
  #reader?: Interface;
  #lines?: AsyncIterator<string>;
  readonly #silent: boolean;

  constructor(silent: boolean) {
    this.#silent = silent;
  }

  say(...lines: string[]): void {
    if (!this.#silent) for (const line of lines) console.log(printable(line));
  }

  /** Undefined once the input has ended. */
  async ask(question: string): Promise<string | undefined> {
    if (this.#silent) return undefined;
    process.stdout.write(`${printable(question)} `);
    this.#reader ??= createInterface({ input: process.stdin, terminal: false });
    this.#lines ??= this.#reader[Symbol.asyncIterator]();
    const { value, done } = await this.#lines.next();
    if (done || !process.stdin.isTTY) console.log();
    return done ? undefined : value.trim();
  }

  close(): void {
    this.#reader?.close();
  }
}
