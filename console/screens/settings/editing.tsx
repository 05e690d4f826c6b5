import type { ReactNode } from 'react';
import type { Answer, Body } from '../../api/client.ts';
import { cache, SESSION, useWrite } from '../../api/hooks.ts';
import { EditAction } from '../../parts/edit-action.tsx';
import type { Entries } from '../../parts/entries.ts';
import { patchBetween } from '../../parts/merge-patch.ts';
import { Card } from '../../parts/page.tsx';
import { YamlField } from '../../parts/yaml-field.tsx';

/** As it is read back, which is without its secrets. */
export type Document = Body<'PUT {s}'>;
type Fields = Record<string, unknown>;

interface SectionProps {
  title: string;
  /** Returns the fields of `shop` that the section edits. */
  selectFields: (shop: Document) => Fields;
  renderInputs: (shop: Document) => ReactNode;
  /** Returns the same fields as `selectFields`, with the values in the form. */
  readInputs: (entries: Entries, shop: Document) => Fields | Promise<Fields>;
  children: ReactNode;
}

export const toDocument = (shop: Answer<'GET {s}'>): Document => shop as unknown as Document;

export function Section({ title, selectFields, renderInputs, readInputs, children }: SectionProps): ReactNode {
  const send = useWrite();
  const edit = (
    <EditAction
      label="Edit"
      title={title}
      confirm="Save"
      needs="owner"
      wide
      route="GET {s}"
      selectFields={(shop) => selectFields(toDocument(shop))}
      save={async (entries, shop, headers) => {
        const body = patchBetween(selectFields(toDocument(shop)), await readInputs(entries, toDocument(shop)));
        await send('PATCH {s}', { body, headers });
        await cache.invalidateQueries({ queryKey: SESSION });
      }}
      done="The settings are saved."
    >
      {(shop) => renderInputs(toDocument(shop))}
    </EditAction>
  );
  return (
    <Card title={title} actions={edit}>
      {children}
    </Card>
  );
}

type YamlSectionProps = Omit<SectionProps, 'renderInputs' | 'readInputs'> & { example: string };

/** For the parts of the document that are lists of rules, which read best as they are written in the shop's file. */
export const YamlSection = ({ example, ...section }: YamlSectionProps): ReactNode => (
  <Section
    {...section}
    renderInputs={(shop) => (
      <YamlField
        name="after"
        label="As in the shop's file"
        hint={`Amounts are in minor units. Secrets that you leave out are kept. For example, ${example}`}
        document={section.selectFields(shop)}
      />
    )}
    readInputs={(entries) => entries.yaml<Fields>('after')}
  />
);
