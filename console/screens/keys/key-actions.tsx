import type { Body, Item } from '../../api/client.ts';
import { useList, useWrite } from '../../api/hooks.ts';
import { Action } from '../../parts/action.tsx';
import type { Entries } from '../../parts/entries.ts';
import { AmountField, Field } from '../../parts/form.tsx';
import { Secret } from '../../parts/text.tsx';
import { useShop } from '../../shell/shop.ts';

export type Key = Item<'GET {s}/keys'>;
type Settings = Body<'POST {s}/keys'>;

const PROFILES: [NonNullable<Settings['profile']>, string][] = [
  ['acp', 'Any ACP or MCP agent'],
  ['openai', 'ChatGPT'],
];

const OVERLAPS = [
  ['0', 'At once'],
  ['60', 'In an hour'],
  ['1440', 'In a day'],
  ['10080', 'In a week'],
] as const;

const shownOnce = ({ secret }: { secret: string }) => (
  <Secret text={secret} label="the key">
    Copy this key now. It is not shown again.
  </Secret>
);

function settingsIn(entries: Entries, currency: string): Settings {
  const ceilings = {
    per_order_max: entries.amount('per_order_max', currency),
    per_day_max: entries.amount('per_day_max', currency),
    approval_above: entries.amount('approval_above', currency),
  };
  const own = Object.values(ceilings).some((ceiling) => ceiling !== undefined) ? ceilings : undefined;
  const [policy, url] = [entries.text('policy'), entries.text('webhook.url')];
  if (own && policy) entries.refuse('policy', 'Choose a policy, or give the key ceilings of its own, but not both.');
  return {
    name: entries.required('name'),
    profile: entries.text<'acp' | 'openai'>('profile'),
    policy: policy ?? own,
    traveller: entries.text('traveller'),
    rate_limit_per_minute: entries.whole('rate_limit_per_minute'),
    allowed_cidrs: entries.text('allowed_cidrs')?.split(/[\s,]+/),
    webhook: url ? { url, secret: entries.required('webhook.secret') } : undefined,
  };
}

function KeyFields() {
  const { currency } = useShop();
  const policies = useList('GET {s}/policies', {}, 1000).data?.filter(({ live_version }) => live_version) ?? [];
  return (
    <>
      <div className="pair">
        <Field name="name" label="Name" hint="The funnel groups sessions by it." required />
        <Field name="profile" label="For" options={PROFILES} />
      </div>
      <div className="pair">
        <AmountField name="per_order_max" label="Most per order" currency={currency} placeholder="No limit" />
        <AmountField name="per_day_max" label="Most per day" currency={currency} placeholder="No limit" />
        <AmountField name="approval_above" label="Approval above" currency={currency} placeholder="Never" />
      </div>
      {policies.length > 0 && (
        <Field
          name="policy"
          label="Or a policy"
          options={[['', 'None'], ...policies.map(({ id }) => [id, id] as const)]}
        />
      )}
      <details>
        <summary>Webhook, addresses and rate limit</summary>
        <div className="pair">
          <Field name="webhook.url" label="Webhook URL" />
          <Field name="webhook.secret" label="Webhook secret" />
          <Field name="traveller" label="Acts only for" placeholder="An email address" />
          <Field name="allowed_cidrs" label="Allowed addresses" placeholder="203.0.113.0/24" />
          <Field name="rate_limit_per_minute" label="Calls a minute" inputMode="numeric" placeholder="No limit" />
        </div>
      </details>
    </>
  );
}

export function CreateKey() {
  const send = useWrite();
  const { currency } = useShop();
  const submit = (entries: Entries) => send('POST {s}/keys', { body: settingsIn(entries, currency) });
  return (
    <Action label="Create a key" confirm="Create" look="primary" needs="owner" wide submit={submit} done={shownOnce}>
      <KeyFields />
    </Action>
  );
}

export function KeyActions({ id, name, kind, revoked_at }: Key) {
  const send = useWrite();
  const rotate = (entries: Entries) =>
    send('POST {s}/keys/{id}/rotate', { at: [id], body: { overlap_minutes: entries.whole('overlap_minutes') } });
  const revoke = () => send('DELETE {s}/keys/{id}', { at: [id] });
  return (
    <>
      <Action
        label="Rotate"
        title={`Rotate ${name}`}
        needs="owner"
        offered={kind === 'key' && !revoked_at}
        submit={rotate}
        done={shownOnce}
      >
        <p>The key gets a new secret, and keeps its settings, its sessions and what it has spent.</p>
        <Field name="overlap_minutes" label="The old secret stops working" options={OVERLAPS} />
      </Action>
      <Action
        label="Revoke"
        title={`Revoke ${name}?`}
        look="danger"
        needs="owner"
        offered={!revoked_at}
        submit={revoke}
        done={`${name} is revoked.`}
      >
        <p>Its very next call is refused. This cannot be undone.</p>
      </Action>
    </>
  );
}
