// Bundles console/ into dist/console. File names carry a hash of their content, so browsers may keep them for ever.
import { mkdir, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const OUT = join(ROOT, 'dist/console');
const ASSETS = '/console/_assets';

const { outputFiles, metafile } = await build({
  absWorkingDir: ROOT,
  entryPoints: ['console/main.tsx', 'console/styles/main.css', 'console/icon.svg'],
  outdir: join(OUT, 'assets'),
  entryNames: '[name]-[hash]',
  loader: { '.woff2': 'file', '.svg': 'copy' },
  bundle: true,
  splitting: true,
  minify: true,
  format: 'esm',
  legalComments: 'none',
  metafile: true,
  write: false,
});

function urlOf(source) {
  const isFrom = ({ entryPoint, inputs }) => entryPoint === source || (source.endsWith('.svg') && source in inputs);
  const [path] = Object.entries(metafile.outputs).find(([, output]) => isFrom(output));
  return `${ASSETS}/${basename(path)}`;
}

/** The bundle holds other people's work, whose licences ask to travel with it. */
async function licences() {
  const folders = Object.keys(metafile.inputs).flatMap(
    (path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? [],
  );
  const texts = [...new Set(folders)].sort().map(async (folder) => {
    const name = (await readdir(join(ROOT, folder))).find((file) => /^licen[cs]e/i.test(file));
    const { license } = JSON.parse(await readFile(join(ROOT, folder, 'package.json'), 'utf8'));
    const text = name ? await readFile(join(ROOT, folder, name), 'utf8') : license;
    return `${folder.replace(/^.*node_modules\//, '')}\n\n${text}`;
  });
  return (await Promise.all(texts)).join('\n\n----\n\n');
}

const page = await readFile(join(ROOT, 'console/index.html'), 'utf8');
const files = [
  ...outputFiles.map(({ path, contents }) => [path, contents]),
  ...outputFiles
    .filter(({ path }) => /\.(js|css)$/.test(path))
    .map(({ path, contents }) => [`${path}.gz`, gzipSync(contents)]),
  [join(OUT, 'LICENSES.txt'), await licences()],
  [join(OUT, 'index.html'), page.replace(/"\.\/(.+?)"/g, (_, source) => `"${urlOf(`console/${source}`)}"`)],
];

await rm(OUT, { recursive: true, force: true });
for (const [path, contents] of files) {
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, contents);
}
