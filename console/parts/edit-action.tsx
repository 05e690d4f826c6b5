import { useMutation } from '@tanstack/react-query';
import { type ComponentProps, type ReactNode, useState } from 'react';
import { type Answer, Failure, type Route, readVersioned, type Versioned } from '../api/client.ts';
import { useShop } from '../shell/shop.ts';
import { Action } from './action.tsx';
import type { Entries } from './entries.ts';
import { Tick } from './form.tsx';
import { patchBetween } from './merge-patch.ts';
import { Loaded, Notice } from './states.tsx';
import { Yaml } from './yaml-field.tsx';

const MAX_SAVE_ATTEMPTS = 3;

type Fields = Record<string, unknown>;

interface EditActionProps<R extends Route, Result>
  extends Omit<ComponentProps<typeof Action<Result>>, 'onOpen' | 'submit' | 'children'> {
  /** The GET route of the resource, and the values of its path parameters. */
  route: R;
  at?: string[];
  /** Returns the fields that the dialog edits. A concurrent change to any other field is not a conflict. */
  selectFields: (resource: Answer<R>) => Fields;
  /** Sends the write with `headers`, which hold its If-Match. */
  save: (entries: Entries, original: Answer<R>, headers: Record<string, string>) => Promise<Result>;
  children: (original: Answer<R>) => ReactNode;
}

const focusFirstControl = (element: HTMLElement | null): void =>
  element?.querySelector<HTMLElement>('input, select, textarea')?.focus();

const Conflict = ({ changes }: { changes: Fields }): ReactNode => (
  <div className="stack">
    <Notice tone="warn">
      Someone else changed this while you were editing. What you typed is kept above. These are the values now:
    </Notice>
    <Yaml document={changes} />
    <Tick name="overwrite" label="I have read their change. Save mine over it." />
  </div>
);

/**
 * An `Action` that edits a resource as it was when the dialog opened. If another write changes the same fields first,
 * the dialog keeps its input, shows the new values, and saves only once the operator has confirmed them.
 */
export function EditAction<R extends Route, Result>(props: EditActionProps<R, Result>): ReactNode {
  const { route, at, selectFields, save, children, ...actionProps } = props;
  const shopId = useShop().id;
  const readResource = (): Promise<Versioned<R>> => readVersioned(route, shopId, { at });
  const { data: original, error, mutate: loadOriginal } = useMutation({ mutationFn: readResource });
  const [conflicting, setConflicting] = useState<Versioned<R>>();
  const getChanges = (before: Versioned<R>, after: Versioned<R>): Fields =>
    patchBetween(selectFields(before.value), selectFields(after.value));

  function startEditing(): void {
    setConflicting(undefined);
    loadOriginal();
  }

  async function submitEntries(entries: Entries): Promise<Result> {
    if (!original) throw new Failure('The current values have not loaded yet.', 0);
    let expected = conflicting && entries.ticked('overwrite') ? conflicting : original;
    for (let attemptCount = 0; attemptCount < MAX_SAVE_ATTEMPTS; attemptCount++) {
      try {
        return await save(entries, original.value, { 'if-match': expected.etag });
      } catch (failure) {
        if ((failure as Failure).status !== 412) throw failure;
      }
      const current = await readResource();
      if (Object.keys(getChanges(expected, current)).length > 0) {
        setConflicting(current);
        throw new Failure('Not saved. Add their change to yours if it should stay, tick the box, and try again.', 412);
      }
      expected = current;
    }
    throw new Failure('Not saved, because other changes keep arriving. Try again.', 412);
  }

  return (
    <Action {...actionProps} onOpen={startEditing} submit={submitEntries}>
      <Loaded from={{ data: original, error, refetch: loadOriginal }}>
        {(loaded) => (
          <div className="stack" ref={focusFirstControl}>
            {children(loaded.value)}
            {conflicting && <Conflict key={conflicting.etag} changes={getChanges(loaded, conflicting)} />}
          </div>
        )}
      </Loaded>
    </Action>
  );
}
