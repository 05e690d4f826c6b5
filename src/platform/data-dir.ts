import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** Small private files in the data folder: generated secrets, and the server's address for the CLI. */
type Note = 'secret' | 'admin-key' | 'url' | 'demo-keys' | 'search-key';

export function readNote(dataDir: string, note: Note): string | undefined {
  const path = join(dataDir, note);
  return existsSync(path) ? readFileSync(path, 'utf8').trim() : undefined;
}

export function writeNote(dataDir: string, note: Note, text: string): string {
  const path = join(dataDir, note);
  mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  writeFileSync(`${path}.new`, `${text}\n`, { mode: 0o600, flush: true });
  renameSync(`${path}.new`, path);
  return text;
}
