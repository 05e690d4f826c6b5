import { subscribe } from 'node:diagnostics_channel';

/** What each Node process that this worker has started has written to stderr, if that is a pipe. */
const outputs = new Map();

subscribe('child_process', ({ process: child }) =>
  child.once('spawn', () => {
    if (child.spawnfile !== process.execPath) return;
    child.stderr?.on('data', (chunk) => outputs.set(child, (outputs.get(child) ?? '') + chunk));
  }),
);

/** Returns the output since the last call. */
export function takeStderrOfChildren() {
  const texts = [...outputs.values()];
  outputs.clear();
  return texts;
}
