import { open } from 'node:fs/promises';
import { SetupError } from '../platform/setup-error.ts';

const FILE_FAULTS: Record<string, string> = {
  ENOENT: 'does not exist',
  EEXIST: 'already exists, and was left as it is',
  EISDIR: 'is a folder',
  EACCES: 'cannot be opened: permission denied',
};

export const explain = (file: string) => (error: { code?: string }) => {
  throw new SetupError(`${file} ${FILE_FAULTS[error.code ?? ''] ?? `cannot be used (${error.code})`}.`);
};

export async function openFile(file: string) {
  const handle = await open(file).catch(explain(file));
  const stats = await handle.stat();
  if (stats.isDirectory()) explain(file)({ code: 'EISDIR' });
  return { handle, stats };
}
