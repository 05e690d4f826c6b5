import { formatMoney } from '../../core/money.ts';
import { AdminClient, type Options } from '../admin-client.ts';
import { list } from '../listing.ts';
import { printJson } from '../output.ts';

type Fields = Record<string, string>;

export const listApprovals = (options: Options & { status: string }) =>
  list<Fields & { total: number; forfeit: number; currency: string }>(
    '/approvals',
    options,
    ({ id, purpose, total, forfeit, currency, approver, summary }) => ({
      id,
      purpose,
      total: formatMoney(total, currency),
      forfeit: formatMoney(forfeit, currency),
      approver: approver ?? 'operators',
      summary,
    }),
    { status: options.status },
  );

const approvalPath = (id: string): string => `/approvals/${encodeURIComponent(id)}`;

export const showApproval = async (id: string, options: Options) =>
  printJson(await new AdminClient(options).inShop('GET', approvalPath(id)));

export async function decide(id: string, decision: string, options: Options & { note?: string }): Promise<void> {
  const body = { decision, note: options.note };
  const approval = await new AdminClient(options).inShop<Fields>('POST', `${approvalPath(id)}/decision`, body);
  if (options.json) printJson(approval);
  else console.log(`${id} is ${approval.status}.`);
}
