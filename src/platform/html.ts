import escapeHtml from 'escape-html';

/** Markup that is known to be safe. Anything else that is put into a page is text. */
export class Html {
  readonly markup: string;

  constructor(markup: string) {
    this.markup = markup;
  }
}

type Content = Html | string | number | false | null | undefined | readonly Content[];

function render(content: Content): string {
  if (content instanceof Html) return content.markup;
  if (Array.isArray(content)) return content.map(render).join('');
  if (content === false || content === null || content === undefined) return '';
  return escapeHtml(String(content));
}

export const html = (markup: TemplateStringsArray, ...contents: Content[]): Html =>
  new Html(markup.reduce((page, part, index) => page + render(contents[index - 1]) + part));
