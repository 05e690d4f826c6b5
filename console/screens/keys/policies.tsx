import { Scale } from 'lucide-react';
import type { ReactNode } from 'react';
import { plural } from '../../../src/core/words.ts';
import type { Answer, Body, Failure } from '../../api/client.ts';
import { useList, useRead, useWrite } from '../../api/hooks.ts';
import { Action } from '../../parts/action.tsx';
import { Peek } from '../../parts/dialog.tsx';
import { EditAction } from '../../parts/edit-action.tsx';
import type { Entries } from '../../parts/entries.ts';
import { Field, Tick } from '../../parts/form.tsx';
import { Card, Page } from '../../parts/page.tsx';
import { Empty, Loaded, Notice } from '../../parts/states.tsx';
import { type Column, Table, useSlices } from '../../parts/table.tsx';
import { Badge, IdLink, Stacked, When } from '../../parts/text.tsx';
import { joined, money, sentence } from '../../parts/words.ts';
import { Yaml, YamlField } from '../../parts/yaml-field.tsx';
import { KEY_TABS } from './keys.tsx';

type Policy = Answer<'GET {s}/policies/{id}'>;
type Version = Policy['versions'][number];
type Document = Body<'POST {s}/policies/{id}/versions'>;

const STARTER: Document = { applies_to: { everyone: true }, approval_above: 50_000, per_day_max: 200_000 };

/** What was saved, less what the server added to it. */
const written = ({ saved_on: _, ...document }: Version['document']) => document;

function released({ version, live_version, warnings }: Answer<'POST {s}/policies/{id}/promote'>) {
  const said = `Version ${version} is ${version === live_version ? 'live' : 'saved as a draft'}.`;
  if (warnings.length === 0) return said;
  return [said, ...warnings].map((line) => (
    <Notice key={line} tone={line === said ? 'good' : 'warn'}>
      {line}
    </Notice>
  ));
}

const getNewestDocument = ({ versions }: Policy): object => written(versions[0]?.document ?? {});

const selectPolicyFields = (policy: Policy): Record<string, unknown> => ({
  live_version: policy.live_version,
  trial: policy.trial,
  newest_version: policy.versions[0]?.version,
  ...getNewestDocument(policy),
});

const PolicyInputs = ({ document }: { document: object }): ReactNode => (
  <>
    <YamlField
      name="document"
      label="Policy, in YAML"
      hint="Amounts are in minor units, such as cents."
      document={document}
    />
    <Tick name="publish" label="Publish it at once. Otherwise it is a draft, to try on recent sessions first." />
  </>
);

const SAVE_DIALOG = { confirm: 'Save', look: 'primary', needs: 'owner', wide: true, done: released } as const;

type SaveVersion = (
  id: string,
  entries: Entries,
  headers: Record<string, string>,
) => Promise<Answer<'POST {s}/policies/{id}/versions'>>;

function useSaveVersion(): SaveVersion {
  const send = useWrite();
  return async (id, entries, headers) =>
    send('POST {s}/policies/{id}/versions', {
      at: [id],
      headers,
      body: { ...(await entries.yaml<Document>('document')), draft: !entries.ticked('publish') },
    });
}

function NewPolicy(): ReactNode {
  const saveVersion = useSaveVersion();
  const submitVersion = (entries: Entries): ReturnType<SaveVersion> =>
    saveVersion(entries.required('id'), entries, { 'if-none-match': '*' }).catch((failure: Failure) => {
      if (failure.status !== 412) throw failure;
      return entries.refuse('id', 'A policy with this name already exists. Choose another name, or edit that policy.');
    });
  return (
    <Action {...SAVE_DIALOG} label="New policy" submit={submitVersion}>
      <Field name="id" label="Name" placeholder="travel" required />
      <PolicyInputs document={STARTER} />
    </Action>
  );
}

function EditPolicy({ id }: { id: string }): ReactNode {
  const saveVersion = useSaveVersion();
  return (
    <EditAction
      {...SAVE_DIALOG}
      label="Edit"
      title={id}
      route="GET {s}/policies/{id}"
      at={[id]}
      selectFields={selectPolicyFields}
      save={(entries, _policy, headers) => saveVersion(id, entries, headers)}
    >
      {(policy) => <PolicyInputs document={getNewestDocument(policy)} />}
    </EditAction>
  );
}

function Differences({ differences, replayed }: Answer<'GET {s}/policies/{id}/replay'>) {
  return (
    <>
      <Notice tone={differences.length > 0 ? 'warn' : 'good'}>
        Of {plural(replayed, 'recent session')}, {differences.length || 'none'} would have gone another way.
      </Notice>
      <Table
        label="Differences"
        list={useSlices(differences)}
        columns={[
          { name: 'Session', cell: (row) => <IdLink to="sessions" id={row.checkout_session_id} /> },
          { name: 'Total', kind: 'minor number', cell: ({ total, currency }) => money(total, currency) },
          { name: 'Was', cell: ({ was }) => sentence(was) },
          {
            name: 'Would be',
            cell: ({ would_be, reasons }) => (
              <Stacked
                under={joined(
                  reasons.map(({ message }) => message),
                  ' ',
                )}
              >
                {sentence(would_be)}
              </Stacked>
            ),
          },
        ]}
      />
    </>
  );
}

const Rehearsal = ({ id, version }: { id: string; version: number }) => (
  <Loaded from={useRead('GET {s}/policies/{id}/replay', { at: [id], query: { version } }, { refetchInterval: false })}>
    {(replay) => <Differences {...replay} />}
  </Loaded>
);

function Versions({ id, live_version, trial, versions }: Policy) {
  const send = useWrite();
  const standingOf = (version: number) => {
    if (version === trial?.version) return 'trial';
    if (version === live_version) return 'live';
    return version > (live_version ?? 0) ? 'draft' : 'earlier';
  };
  const actionsFor = ({ version, document }: Version) => (
    <>
      <Peek key={version} label="Try" title={`Version ${version}, against recent sessions`}>
        <Rehearsal id={id} version={version} />
        <Yaml document={written(document)} />
      </Peek>
      <EditAction
        label="Publish"
        title={`Publish version ${version}?`}
        needs="owner"
        offered={version !== live_version}
        route="GET {s}/policies/{id}"
        at={[id]}
        selectFields={selectPolicyFields}
        save={(_entries, _policy, headers) =>
          send('POST {s}/policies/{id}/promote', { at: [id], headers, body: { version } })
        }
        done={released}
      >
        {(policy) => (
          <>
            <p>
              It binds from the very next call{policy.live_version && `, in place of version ${policy.live_version}`}.
            </p>
            <Rehearsal id={id} version={version} />
          </>
        )}
      </EditAction>
    </>
  );
  const columns: Column<Version>[] = [
    { name: 'Version', cell: ({ version }) => version },
    { name: 'Status', cell: ({ version }) => <Badge status={standingOf(version)} /> },
    { name: 'Saved', cell: ({ created_at }) => <When at={created_at} /> },
    { name: 'Actions', kind: 'actions', cell: actionsFor },
  ];
  // The table keys its rows by id. Keyed by index, an open dialog would move to another version when one is saved.
  const rows = versions.map((saved) => ({ ...saved, id: String(saved.version) }));
  return <Table label="Versions" list={useSlices(rows)} columns={columns} />;
}

export function PolicyDetail({ id }: { id: string }) {
  const policy = useRead('GET {s}/policies/{id}', { at: [id] });
  const live = policy.data?.versions.find(({ version }) => version === policy.data?.live_version);
  return (
    <Page title={id} back={['Policies', '/keys/policies']} actions={policy.data && <EditPolicy id={id} />}>
      <Loaded from={policy}>
        {(found) => (
          <>
            <Card title="Versions">
              <Versions {...found} />
            </Card>
            {live && (
              <Card title={`In force: version ${live.version}`}>
                <Yaml document={written(live.document)} />
              </Card>
            )}
          </>
        )}
      </Loaded>
    </Page>
  );
}

export const Policies = () => (
  <Page title="Keys and policies" tabs={KEY_TABS} actions={<NewPolicy />}>
    <Card>
      <Table
        label="Policies"
        list={useList('GET {s}/policies')}
        href={({ id }) => `/keys/policies/${id}`}
        columns={[
          { name: 'Policy', cell: ({ id }) => id },
          { name: 'Status', cell: ({ live_version }) => <Badge status={live_version ? 'live' : 'draft'} /> },
          { name: 'In force', cell: ({ live_version }) => live_version && `Version ${live_version}` },
          {
            name: 'On trial',
            kind: 'minor',
            cell: ({ trial }) =>
              trial ? `Version ${trial.version}, for ${plural(trial.credentials.length, 'key')}` : '–',
          },
        ]}
        empty={
          <Empty title="No policies yet" icon={<Scale />}>
            A policy sets what agents may spend, and when a person must agree.
          </Empty>
        }
      />
    </Card>
  </Page>
);
