import { Refusal } from '../core/refusal.ts';

/** The file as a whole cannot be used. The message names the cause and the fix. */
export class UnreadableFile extends Refusal {
  constructor(message: string) {
    super('invalid', 'unreadable_file', message);
  }
}
