import { readdirSync, readFileSync } from 'node:fs';
import GithubSlugger from 'github-slugger';
import { marked } from 'marked';

const EXCUSE = /^<!-- Not run: .{10,} -->/;
/** These take minutes, and the whole machine. */
const MEASURING = /^(\w+=\S+ +)*npm run (bench|faults)/;

function readPage(path) {
  const text = readFileSync(path, 'utf8');
  const tokens = [];
  marked.walkTokens(marked.lexer(text), (token) => void (token.type === 'space' || tokens.push(token)));
  const ofType = (...types) => tokens.filter(({ type }) => types.includes(type));
  const blocks = ofType('code').map((token) => {
    const [language, file] = (token.lang ?? '').split(' ');
    const excused =
      EXCUSE.test(tokens[tokens.indexOf(token) - 1].raw) ||
      token.text.split('\n').every((line) => MEASURING.test(line));
    return { language, file, text: token.text, excused };
  });
  const slugger = new GithubSlugger();
  return {
    path,
    text,
    blocks,
    spans: ofType('codespan').map((span) => span.text),
    links: ofType('link', 'image').map((link) => link.href),
    anchors: ofType('heading').map((heading) => slugger.slug(heading.text)),
    /** What a reader would type, in order. */
    script: blocks
      .filter(({ language, excused }) => language === 'sh' && !excused)
      .map((block) => block.text)
      .join('\n'),
  };
}

const names = readdirSync('docs').filter((name) => name.endsWith('.md'));

export const PAGES = ['README.md', ...names.map((name) => `docs/${name}`)].map(readPage);

export const pageAt = (path) => PAGES.find((page) => page.path === path);
