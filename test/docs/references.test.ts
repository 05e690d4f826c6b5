import { execFile } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { shopDocument } from '../../src/shops/document.ts';
import { namedPolicy } from '../../src/shops/policy-releases.ts';
import { parseShopFile } from '../../src/shops/shop-file.ts';
import { airlineDocument } from '../../src/verticals/flights/catalogue/document.ts';
import { staysDocument } from '../../src/verticals/stays/document.ts';
import { CLI, onPostgres } from '../support/installation.ts';
import { PAGES, pageAt } from './pages.ts';

/** What each page has that `find` objects to, as lines that name the page. */
const faults = (find) => PAGES.flatMap((page) => find(page).map((fault) => `${page.path}: ${fault}`));

const shellOf = ({ blocks }) => blocks.filter(({ language }) => language === 'sh').map(({ text }) => text);
const matches = (page, pattern) =>
  [...shellOf(page), ...page.spans].flatMap((code) => code.replaceAll('\\\n', '').match(pattern) ?? []);

const SECRETS = new Proxy(
  {
    STRIPE_SECRET_KEY: 'sk_test_example',
    STRIPE_WEBHOOK_SECRET: 'whsec_example',
    RAZORPAY_KEY_ID: 'rzp_test_example',
    DUFFEL_TOKEN: 'duffel_test_example',
    BACKEND_SECRET: `whsec_${'A'.repeat(32)}`,
    FEED_HOST_KEY: `SHA256:${'A'.repeat(43)}`,
    PAYU_MID: '1001',
  },
  { get: (known, name) => known[name] ?? 'a-secret-for-the-example' },
);

const asShop = (text) => {
  const document = parseShopFile(/^id:/.test(text) ? text : `id: shop\n${text}`, SECRETS);
  return shopDocument.safeParse({ name: 'Shop', currency: 'usd', country: 'US', ...document });
};

const READERS = {
  'shop.yaml': asShop,
  'policy.yaml': (text) => namedPolicy.safeParse(parse(text)),
  'airline.yaml': (text) => airlineDocument.safeParse(parse(text)),
  'stays.yaml': (text) => staysDocument.safeParse(parse(text)),
};

const helps = new Map();

async function askForHelp(path) {
  const { stdout } = await promisify(execFile)(process.execPath, [CLI, ...path, '--help']);
  return {
    flags: stdout.match(/(?<=^ {2}(-\w, )?)--[\w-]+/gm),
    commands: stdout.split('\nCommands:')[1]?.match(/(?<=^ {2})(?!help)[\w-]+/gm) ?? [],
  };
}

function helpOf(path) {
  if (!helps.has(String(path))) helps.set(String(path), askForHelp(path));
  return helps.get(String(path));
}

/** The words of a `tillgate` line that its help does not know. A group's first command is its default. */
async function unknownIn(words, path = []) {
  const { flags, commands } = await helpOf(path);
  const [next = '', ...rest] = words;
  if (commands.includes(next)) return unknownIn(rest, [...path, next]);
  if (commands.length > 0 && /^[a-z]/.test(next)) return [next];
  if (commands.length > 0 && path.length > 0) return unknownIn(words, [...path, commands[0]]);
  return words.filter((word) => word.startsWith('--') && !flags.includes(word));
}

describe.skipIf(onPostgres)('the docs', () => {
  it('link only to files and headings that exist', () => {
    const isBroken = (page, href) => {
      const [file, anchor] = href.split('#');
      const path = file ? join(dirname(page.path), file) : page.path;
      return !existsSync(path) || (anchor && !pageAt(path)?.anchors.includes(anchor));
    };
    expect(faults((page) => page.links.filter((href) => !/^\w+:/.test(href) && isBroken(page, href)))).toEqual([]);
  });

  it('are each listed in the README', () => {
    const [readme, ...others] = PAGES;
    expect(others.map(({ path }) => path).filter((path) => !readme.links.includes(path))).toEqual([]);
  });

  it('give every block a language, so that no command escapes being run', () => {
    const known = ['sh', 'yaml', 'json', 'csv', 'ini', 'js', 'ts', 'mermaid', 'text'];
    expect(
      faults(({ blocks }) => blocks.filter((each) => !known.includes(each.language)).map((each) => each.text)),
    ).toEqual([]);
  });

  it('show only YAML that its schema accepts, and JSON that parses', () => {
    const refused = ({ language, file = 'shop.yaml', text }) => {
      if (language === 'json') JSON.parse(text);
      const issues = language === 'yaml' ? (READERS[file](text).error?.issues ?? []) : [];
      return issues.map(({ path, message }) => `${path.join('.')} ${message}`);
    };
    expect(faults(({ blocks }) => blocks.flatMap(refused))).toEqual([]);
  });

  it('name only npm scripts, settings and paths that exist', () => {
    const { scripts } = JSON.parse(readFileSync('package.json', 'utf8'));
    const source = readdirSync('src', { recursive: true, encoding: 'utf8' })
      .filter((file) => /^(cli|platform)\/[^/]+\.ts$/.test(file))
      .map((file) => readFileSync(join('src', file), 'utf8'));
    const settings = new Set(source.join().match(/TILLGATE_\w+/g));
    const PATH = /(?<![\w/.])(src|test|assets|examples|scripts|bench|prisma|openapi|deploy)\/[\w./-]*/g;
    const missing = (page) => [
      ...matches(page, /(?<=npm run )[\w:-]+/g).filter((name) => !scripts[name]),
      ...(page.text.match(/TILLGATE_\w+/g) ?? []).filter((name) => !settings.has(name)),
      ...matches(page, PATH).filter((path) => !existsSync(path.replace(/NAME.*/, ''))),
    ];
    expect(faults(missing)).toEqual([]);
  });

  it('name only commands and flags that exist', async () => {
    for (const page of PAGES) {
      for (const line of matches(page, /(?<=(?<![\w/-])tillgate |main\.js )(?!tillgate |http)[^#|\n)]+/g)) {
        expect.soft(await unknownIn(line.trim().split(/ +/)), `${page.path}: tillgate ${line}`).toEqual([]);
      }
    }
  }, 180_000);

  it('list every command', async () => {
    const listed = pageAt('docs/cli.md').spans.map((span) => span.split(' ')[0]);
    expect((await helpOf([])).commands.filter((name) => !listed.includes(name))).toEqual([]);
  });
});
