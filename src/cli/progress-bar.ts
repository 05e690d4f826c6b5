const WIDTH = 30;
const CLEAR_LINE = '\r\x1b[K';

/** Redraws one line of a terminal. In a pipe or a log it shows nothing. A total of 0 is not known. */
export function showProgress(label: string, done: number, total: number): void {
  if (!process.stderr.isTTY) return;
  const share = total > 0 ? Math.min(1, done / total) : 0;
  const bar = '█'.repeat(Math.round(share * WIDTH)).padEnd(WIDTH, '░');
  const line = `${label.padEnd(16)} ${bar} ${total > 0 ? `${Math.floor(share * 100)}%` : ''}`;
  process.stderr.write(CLEAR_LINE + line.slice(0, (process.stderr.columns || Infinity) - 1));
}

export function clearProgress(): void {
  if (process.stderr.isTTY) process.stderr.write(CLEAR_LINE);
}
