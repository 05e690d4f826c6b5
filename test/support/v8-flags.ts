/**
 * For test workers and the servers that they spawn. These processes run most code only a few times and compete for
 * the cores, so optimising WebAssembly, collecting a small heap often, and collecting on extra threads all cost more
 * CPU time than they save.
 */
export const V8_FLAGS = [
  '--liftoff-only',
  '--single-threaded-gc',
  '--min-semi-space-size=32',
  '--initial-old-space-size=512',
];
