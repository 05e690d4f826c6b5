import type { InvitationBody, OperatorBody } from '../../doors/admin/operators.ts';
import { AdminClient, type Options } from '../admin-client.ts';
import { list } from '../listing.ts';
import { printJson } from '../output.ts';

export const listOperators = (options: Options) =>
  list<OperatorBody>('/operators', options, ({ email, role, status }) => ({ email, role, status }));

export async function invite(email: string, options: Options & { role?: string }): Promise<void> {
  const role = options.role?.replace('-', '_');
  const made = await new AdminClient(options).inShop<InvitationBody>('POST', '/operators', { email, role });
  if (options.json) return printJson(made);
  const delivery = made.mailed ? 'It is also being mailed to them' : 'Send it to them';
  console.log(
    `Invited ${made.email} to ${options.shop} as ${made.role}. This link works once, for three days. ${delivery}:\n\n  ${made.url}\n`,
  );
}

export async function remove(email: string, options: Options): Promise<void> {
  await new AdminClient(options).inShop('DELETE', `/operators/${encodeURIComponent(email)}`);
  console.log(`Removed ${email} from ${options.shop}.`);
}

interface Entry {
  created_at: string;
  actor: string;
  summary: string;
  subject_id: string | null;
  outcome: string;
}

export const audit = (options: Options) =>
  list<Entry>('/audit', options, ({ created_at, actor, outcome, subject_id, summary }) => ({
    when: created_at,
    who: actor,
    outcome,
    what: summary,
    subject: subject_id,
  }));
