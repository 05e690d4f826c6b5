import { SaxesParser, type SaxesTagNS } from 'saxes';
import { MAX_ROW_CHARS, MAX_ROWS } from '../../../spreadsheets/limits.ts';
import type { Cell, Names, SourceRow } from '../../../spreadsheets/source-row.ts';
import { clean, excerpt } from '../../../spreadsheets/text.ts';
import { UnreadableFile } from '../../../spreadsheets/unreadable-file.ts';
import { MAX_XML_DEPTH } from './limits.ts';

const GOOGLE_NAMESPACE = /^https?:\/\/base\.google\.com\/ns\/1\.0\/?$/;
/** How deep an item lies under each root: `rss/channel/item` and `feed/entry`. */
const ITEM_DEPTHS = new Map([
  ['rss', 3],
  ['feed', 2],
]);

class FeedItem implements SourceRow {
  readonly #google = new Map<string, string>();
  readonly #plain = new Map<string, string>();
  readonly number: number;
  readonly #namespace: string;

  constructor(number: number, namespace: string) {
    this.number = number;
    this.#namespace = namespace;
  }

  /** Of repeated elements the first counts. Those of other vocabularies, such as `media:title`, do not. */
  add(tag: SaxesTagNS, text: string): void {
    const isGoogle = tag.uri !== this.#namespace && GOOGLE_NAMESPACE.test(tag.uri);
    if (!isGoogle && tag.uri !== this.#namespace) return;
    const { href, rel } = tag.attributes;
    if (rel && rel.value !== 'alternate') return;
    const fields = isGoogle ? this.#google : this.#plain;
    if (!fields.get(tag.local)) fields.set(tag.local, href?.value ?? text.trim());
  }

  cell(...names: Names): Cell {
    for (const column of names) {
      const text = this.#google.get(column.toLowerCase()) || this.#plain.get(column.toLowerCase());
      if (text) return { column, text: clean(text) };
    }
    return { column: names[0], text: '', absent: true };
  }
}

/** Saxes knows only XML's five built-in entities: it expands none that a document declares, and fetches nothing. */
class FeedParser {
  readonly #parser = new SaxesParser({ xmlns: true });
  readonly #finished: FeedItem[] = [];
  #item: FeedItem | undefined;
  #itemCount = 0;
  #itemDepth = 0;
  #depth = 0;
  #text = '';
  #charsSinceItem = 0;

  constructor() {
    const onText = (text: string) => {
      if (this.#item) this.#text += text;
    };
    this.#parser.on('opentag', (tag) => this.#open(tag));
    this.#parser.on('closetag', (tag) => this.#close(tag));
    this.#parser.on('text', onText);
    this.#parser.on('cdata', onText);
    this.#parser.on('error', ({ message }) => {
      const cause = excerpt(clean(message.replace(/^\d+:\d+: |\.$/g, '')));
      throw this.#refusal(`is malformed (${cause}). Correct it or, if the file was cut short, export it again.`);
    });
  }

  /** Answers the items that this piece of the document completes. */
  write(chunk: string): FeedItem[] {
    this.#charsSinceItem += chunk.length;
    this.#parser.write(chunk);
    if (this.#charsSinceItem > MAX_ROW_CHARS) {
      throw this.#refusal(`has gone ${MAX_ROW_CHARS} characters without ending an item. Shorten the item.`);
    }
    return this.#finished.splice(0);
  }

  end(): void {
    this.#parser.close();
  }

  #open(tag: SaxesTagNS): void {
    if (++this.#depth > MAX_XML_DEPTH) throw this.#refusal(`nests more than ${MAX_XML_DEPTH} elements. Flatten it.`);
    if (this.#depth === 1) {
      this.#itemDepth = ITEM_DEPTHS.get(tag.local) ?? 0;
      if (!this.#itemDepth) {
        throw this.#refusal(
          `starts with <${excerpt(tag.name)}>. Export a Google Merchant feed (<rss> or <feed>) or a CSV.`,
        );
      }
    } else if (!this.#item && this.#depth <= this.#itemDepth && (tag.local === 'item' || tag.local === 'entry')) {
      if (++this.#itemCount > MAX_ROWS) throw this.#refusal(`passes ${MAX_ROWS} items. Split the file.`);
      this.#itemDepth = this.#depth;
      this.#item = new FeedItem(this.#itemCount, tag.uri);
    } else if (this.#depth === this.#itemDepth + 1) {
      this.#text = '';
    }
  }

  #close(tag: SaxesTagNS): void {
    const depth = this.#depth--;
    if (!this.#item) return;
    // Only an item's direct children are its attributes: `g:shipping` has a `g:price` of its own.
    if (depth === this.#itemDepth + 1) this.#item.add(tag, this.#text);
    if (depth !== this.#itemDepth) return;
    this.#finished.push(this.#item);
    this.#item = undefined;
    this.#charsSinceItem = 0;
  }

  #refusal(complaint: string): UnreadableFile {
    const item = this.#item ? ` (item ${this.#item.number})` : '';
    return new UnreadableFile(`The XML at line ${this.#parser.line}${item} ${complaint}`);
  }
}

/** The items of an RSS feed, or the entries of an Atom one. */
export async function* feedItems(chunks: AsyncIterable<string>): AsyncGenerator<SourceRow> {
  const parser = new FeedParser();
  let isHead = true;
  for await (const chunk of chunks) {
    // Feed scripts often print a blank line before the XML declaration.
    yield* parser.write(isHead ? chunk.trimStart() : chunk);
    isHead = false;
  }
  parser.end();
}
