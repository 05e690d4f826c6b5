// A directory as one file: zstd-compressed JSON that maps each path to base64 contents, or to null for a directory.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { constants, zstdCompressSync, zstdDecompressSync } from 'node:zlib';

/** Postgres's template databases repeat each other, so the window must span the whole archive. */
const COMPRESSION_PARAMS = { [constants.ZSTD_c_compressionLevel]: 19, [constants.ZSTD_c_windowLog]: 27 };

export function packDirectory(directory) {
  const entries = readdirSync(directory, { recursive: true, withFileTypes: true }).map((entry) => {
    const path = join(entry.parentPath, entry.name);
    return [relative(directory, path), entry.isDirectory() ? null : readFileSync(path, 'base64')];
  });
  return zstdCompressSync(JSON.stringify(Object.fromEntries(entries)), { params: COMPRESSION_PARAMS });
}

export function unpackDirectory(archive, directory) {
  for (const [name, contents] of Object.entries(JSON.parse(zstdDecompressSync(archive).toString()))) {
    const path = join(directory, name);
    mkdirSync(contents === null ? path : dirname(path), { recursive: true });
    if (contents !== null) writeFileSync(path, contents, 'base64');
  }
}
