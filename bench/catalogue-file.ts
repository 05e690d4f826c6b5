import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';

const SYLLABLES = [...'bcdfghklmnprstvwz'].flatMap((consonant) => [...'aeiou'].map((vowel) => consonant + vowel));
const VOCABULARY_WORDS = 60_000;
const COLORS = ['Black', 'White', 'Navy', 'Red', 'Olive', 'Grey', 'Crème', 'Rosé'];
const SIZES = ['S', 'M', 'L', 'XL'];

/** Numbers from 0 to 1 that are the same for the same seed. */
export function seeded(seed: number): () => number {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

const letters = seeded(1);
const syllable = () => SYLLABLES[Math.floor(letters() * SYLLABLES.length)];

/** Made-up words, the commonest first. */
export const VOCABULARY = Array.from({ length: VOCABULARY_WORDS }, () =>
  Array.from({ length: 2 + Math.floor(letters() * 3) }, syllable).join(''),
);

/** By Zipf's law, as in real text: a word's share is one over its rank. */
export const wordFrom = (random: () => number): string =>
  VOCABULARY[Math.floor(VOCABULARY_WORDS ** random()) - 1] ?? '';

export interface Shape {
  variants: number;
  /** A product has from one variant to this many. */
  mostPerProduct: number;
  /** Raising it moves every count, and the prices of a tenth of the products. */
  edition: number;
}

function* linesOf({ variants, mostPerProduct, edition }: Shape): Generator<string> {
  const random = seeded(2);
  const below = (limit: number) => Math.floor(random() * limit);
  const words = (count: number) => Array.from({ length: count }, () => wordFrom(random)).join(' ');
  yield 'id,group_id,title,description,price,stock,color,size,brand,category,gtin,url,image_url\n';
  for (let product = 0, row = 0; row < variants; product++) {
    const handle = `${below(36 ** 4).toString(36)}-${product}`;
    const [title, description, category] = [words(3 + below(3)), words(15 + below(30)), words(2)];
    const brand = VOCABULARY[1000 + below(2000)];
    const price = (5 * 100 ** random() + (product % 10 === 0 ? edition : 0)).toFixed(2);
    const count = Math.min(1 + below(mostPerProduct), variants - row);
    let lines = '';
    for (let variant = 0; variant < count; variant++, row++) {
      const [group, color, size] =
        count > 1 ? [handle, COLORS[(product + (variant >> 2)) % 8], SIZES[variant % 4]] : [];
      const stock = below(5) === 0 ? 0 : 1 + below(50) + edition;
      const links = `https://shop.example/products/${handle},https://cdn.shop.example/${handle}-${variant}.jpg`;
      const gtin = 4_000_000_000_000 + below(1e9);
      lines += `${[`${handle}-${variant}`, group, title, `"${description}."`, price, stock, color, size, brand, category, gtin, links]}\n`;
    }
    yield lines;
  }
}

export const writeCatalogue = (path: string, shape: Shape): Promise<void> =>
  pipeline(linesOf(shape), createWriteStream(path));
