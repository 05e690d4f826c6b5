import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

const START_PATIENCE_MS = 120_000;

/** Answers whether `answers` stops throwing in time. */
export async function comesToAnswer(answers, ended) {
  for (const deadline = Date.now() + START_PATIENCE_MS; !ended() && Date.now() < deadline; await sleep(100)) {
    try {
      await answers();
      return true;
    } catch {}
  }
  return false;
}

/** Starts a program, and waits until it answers. Its `ended` says whether it has exited since. */
export async function startProgram([command, ...args], { log, answers, ...options }) {
  const output = openSync(log, 'a');
  // Detached, so that Ctrl-C reaches only the run, which ends its programs itself.
  const child = spawn(command, args, { ...options, detached: true, stdio: ['ignore', output, output] });
  closeSync(output);
  const exited = once(child, 'exit');
  const program = {
    ended: () => child.exitCode !== null || child.signalCode !== null,
    end(signal) {
      child.kill(signal);
      return exited;
    },
  };
  if (await comesToAnswer(answers, program.ended)) return program;
  await program.end('SIGKILL');
  throw new Error(`${command} did not start. See ${log}`);
}
