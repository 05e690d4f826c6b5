import type { Advisor } from '../assistants/advisor/advising.ts';
import { createModel, type ModelSettings } from '../assistants/model.ts';
import type { Context } from '../checkout/context.ts';
import { ADVISE } from '../orders/cases.ts';
import { FINISH_APPLICATION, finishApplication } from './applying.ts';
import { LAPSE, lapse } from './closing.ts';
import type { DeskContext } from './context.ts';
import { FOLLOW_DISRUPTION, followDisruption } from './disruptions.ts';
import { adviseOn } from './runs.ts';
import { readOnlyTools } from './tools/catalogue.ts';
import { watchForTrouble } from './troubles.ts';

export const advisorFor = (contextOf: () => Context, settings?: ModelSettings & { timeoutMs: number }): Advisor => ({
  tools: readOnlyTools(contextOf),
  model: settings && { ...createModel(settings), timeoutMs: settings.timeoutMs },
});

/** Opens cases, has the advisor read them, and finishes proposals that were left half applied. The result stops it. */
export function startDesk(context: DeskContext): () => Promise<void> {
  const { outbox } = context;
  outbox.handle(ADVISE, (_, { caseId }) => adviseOn(context, caseId).then(() => 'done'));
  outbox.handle(FOLLOW_DISRUPTION, (shopId, { orderId }) =>
    followDisruption(context, shopId, orderId).then(() => 'done'),
  );
  outbox.handle(FINISH_APPLICATION, async (_, { applicationId }) =>
    (await finishApplication(context, applicationId)).status === 'pending' ? 'later' : 'done',
  );
  outbox.handle(LAPSE, (_, { subjectId }) => lapse(context, subjectId));
  const { notice, drain } = watchForTrouble(context);
  context.noticeTrouble = notice;
  return drain;
}
