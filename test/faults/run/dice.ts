import { hash } from 'node:crypto';

/** Choices that follow from a name alone, so that one errand's do not depend on how far the others have got. */
export class Dice {
  #rolls = 0;
  readonly name;

  constructor(name) {
    this.name = name;
  }

  for(part) {
    return new Dice(`${this.name}/${part}`);
  }

  below(count) {
    return hash('sha256', `${this.name} ${this.#rolls++}`, 'buffer').readUInt32BE() % count;
  }

  percent(chance) {
    return this.below(100) < chance;
  }

  pick(choices) {
    return choices[this.below(choices.length)];
  }

  shuffled(items) {
    const left = [...items];
    return items.map(() => left.splice(this.below(left.length), 1)[0]);
  }

  letters(count) {
    return Array.from({ length: count }, () => this.pick('abcdefghijklmnopqrstuvwxyz')).join('');
  }
}
