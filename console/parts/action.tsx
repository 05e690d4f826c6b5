import { Activity, type ReactNode, useRef, useState } from 'react';
import type { Failure } from '../api/client.ts';
import { type Role, useMay } from '../shell/shop.ts';
import { Dialog } from './dialog.tsx';
import type { Entries } from './entries.ts';
import { Form } from './form.tsx';
import { announce } from './toasts.tsx';

interface ActionProps<Result> {
  label: string;
  title?: string;
  confirm?: string;
  look?: 'primary' | 'danger';
  wide?: boolean;
  /** The least role that may do it. Others see no button. */
  needs?: Role;
  /** Whether it can be done now. An open dialog outlasts this, so that it can show how things went. */
  offered?: boolean;
  onOpen?: () => void;
  submit: (entries: Entries) => Promise<Result>;
  /** A line to announce as the dialog closes, or something that must be read before it does. */
  done: string | ((result: Result) => ReactNode);
  children?: ReactNode;
}

/** A submitted request with no definite response yet. It keeps the props of that moment, which a refetch would change. */
interface PendingRequest<Result> {
  send: () => Promise<Result>;
  fields: ReactNode;
}

/** Whether the request may have taken effect. A temporary refusal of a retry says nothing about the earlier attempt. */
const isOutcomeUnknown = ({ passing, status }: Failure, isRetry: boolean): boolean =>
  passing && (isRetry || status === 0 || status >= 500);

/**
 * A button, and the dialog in which what it does is spelt out and confirmed. Until a request has a definite response,
 * the dialog can only send that same request again, even after it is closed and reopened.
 */
export function Action<Result>(props: ActionProps<Result>) {
  const { label, title = label, confirm = label, look, wide, needs = 'operator', offered = true } = props;
  const [open, setOpen] = useState(false);
  const [outcome, setOutcome] = useState<ReactNode>();
  const [pendingRequest, setPendingRequest] = useState<PendingRequest<Result>>();
  const fieldset = useRef<HTMLFieldSetElement>(null);
  if (!useMay(needs)) return null;

  function begin() {
    if (!pendingRequest) props.onOpen?.();
    setOpen(true);
  }

  function close() {
    setOpen(false);
    setOutcome(undefined);
  }

  async function sendRequest(entries: Entries): Promise<Result> {
    const request = pendingRequest ?? { send: () => props.submit(entries), fields: props.children };
    // The fields are about to be disabled, which would drop the focus.
    fieldset.current?.form?.querySelector<HTMLElement>('[type=submit]')?.focus();
    setPendingRequest(request);
    try {
      const result = await request.send();
      setPendingRequest(undefined);
      return result;
    } catch (error) {
      if (!isOutcomeUnknown(error as Failure, request === pendingRequest)) setPendingRequest(undefined);
      setOpen(true);
      throw error;
    }
  }

  async function submit(entries: Entries) {
    const result = await sendRequest(entries);
    const said = typeof props.done === 'string' ? props.done : props.done(result);
    if (typeof said === 'string') {
      announce(said);
      close();
    } else {
      // It may be a secret that is shown only once, so it is shown even to someone who did not wait.
      setOutcome(said);
      setOpen(true);
    }
  }

  const isPending = pendingRequest !== undefined;
  const fields = isPending ? pendingRequest.fields : props.children;
  return (
    <>
      {(offered || isPending) && (
        <button type="button" className={look === 'primary' ? look : undefined} onClick={begin}>
          {label}
        </button>
      )}
      {(open || isPending) && (
        <Activity mode={open ? 'visible' : 'hidden'}>
          <Dialog title={title} wide={wide} close={close}>
            {outcome ? (
              <Outcome close={close}>{outcome}</Outcome>
            ) : (
              <Form submit={submit} confirm={confirm} danger={look === 'danger'} cancel={close}>
                {fields && (
                  <fieldset ref={fieldset} className="stack" disabled={isPending}>
                    {fields}
                  </fieldset>
                )}
              </Form>
            )}
          </Dialog>
        </Activity>
      )}
    </>
  );
}

const takeFocus = (element: HTMLElement | null) => element?.focus();

const Outcome = ({ close, children }: { close: () => void; children: ReactNode }) => (
  <div className="stack" tabIndex={-1} ref={takeFocus}>
    {children}
    <footer className="row">
      <button type="button" className="primary" onClick={close}>
        Done
      </button>
    </footer>
  </div>
);
