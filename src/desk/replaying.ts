import { Inquiry } from '../assistants/advisor/inquiry.ts';
import type { Finding, ToolCall } from '../assistants/advisor/port.ts';
import { byRules } from '../assistants/advisor/rules.ts';
import type { Case } from '../orders/cases.ts';
import type { DeskContext } from './context.ts';
import { dossierOf, policyVersionsOf } from './dossier.ts';
import { findRun } from './runs.ts';

interface Replay {
  stale: boolean;
  message: string;
  policyVersions: string[];
  calls: (ToolCall & { resultNow: Finding; changed: boolean })[];
  /** What the rules would propose now. */
  byRules: string[];
}

/** Puts a run's questions to the tools again. It asks no model, and writes nothing. */
export async function replayRun(context: DeskContext, found: Case, runId: string): Promise<Replay> {
  const run = await findRun(context, found, runId);
  const inquiry = new Inquiry({ id: found.id, ...run.input }, context.advisor.tools);
  const calls: Replay['calls'] = [];
  for (const call of run.calls) {
    const resultNow = await inquiry.ask(call.tool, call.arguments);
    calls.push({ ...call, resultNow, changed: JSON.stringify(resultNow) !== JSON.stringify(call.result) });
  }
  const policyVersions = await policyVersionsOf(context, await dossierOf(context, found.id));
  const moved = new Set<string>(calls.flatMap(({ tool, changed }) => (changed ? tool : [])));
  if (policyVersions.join() !== run.policyVersions.join()) moved.add('the policy');
  const message =
    moved.size > 0
      ? `The data has moved since this run: ${[...moved].join(', ')}.`
      : 'Every tool answers as it did. If a proposal was wrong, that was a bad call, and not stale data.';
  const proposed = (await byRules(inquiry)).map(({ summary }) => summary);
  return { stale: moved.size > 0, message, policyVersions, calls, byRules: proposed };
}
