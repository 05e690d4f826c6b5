import {
  type ChangeEventHandler,
  type ComponentProps,
  createContext,
  type KeyboardEvent,
  type ReactNode,
  use,
  useEffect,
  useId,
  useRef,
  useState,
} from 'react';
import type { Failure } from '../api/client.ts';
import { Entries } from './entries.ts';
import { type Options, optionsOf } from './filters.tsx';
import { Notice } from './states.tsx';

const Fault = createContext<Failure | undefined>(undefined);

interface FormProps {
  submit: (entries: Entries) => Promise<unknown>;
  confirm: string;
  danger?: boolean;
  cancel?: () => void;
  children?: ReactNode;
}

/** The Enter that opened a dialog may be held down, or pressed twice. That must not confirm a refund. */
function ignoreStrayEnter(event: KeyboardEvent): void {
  const target = event.target as Element;
  const stray = target.matches('[type=radio], [type=checkbox]') || (event.repeat && target.matches('input'));
  if (event.key === 'Enter' && stray) event.preventDefault();
}

/** A refusal that names a field is shown at that field, and any other above the buttons. What was typed is kept. */
export function Form({ submit, confirm, danger, cancel, children }: FormProps) {
  const form = useRef<HTMLFormElement>(null);
  const [busy, setBusy] = useState(false);
  const [fault, setFault] = useState<Failure>();
  const control = fault?.field ? form.current?.elements.namedItem(fault.field) : undefined;
  const atField = control instanceof HTMLElement && control.closest('.field') ? control : undefined;
  useEffect(() => atField?.focus(), [atField]);

  async function send(data: FormData) {
    setBusy(true);
    setFault(undefined);
    try {
      await submit(new Entries(data));
    } catch (error) {
      setFault(error as Failure);
    }
    setBusy(false);
  }

  return (
    <form
      ref={form}
      className="stack"
      onKeyDown={ignoreStrayEnter}
      onSubmit={(event) => {
        event.preventDefault();
        if (!busy) void send(new FormData(event.currentTarget));
      }}
    >
      <Fault value={fault}>{children}</Fault>
      {fault && !atField && (
        <Notice tone="bad">
          {fault.message} {fault.passing && 'Sending the same again is safe: it is done at most once.'}
        </Notice>
      )}
      <footer className="row">
        {cancel && (
          <button type="button" onClick={cancel}>
            Close
          </button>
        )}
        <button type="submit" className={danger ? 'danger' : 'primary'} aria-disabled={busy} aria-busy={busy}>
          {confirm}
        </button>
      </footer>
    </form>
  );
}

interface FieldProps extends Omit<ComponentProps<'input'>, 'defaultValue' | 'onChange'> {
  name: string;
  onChange?: ChangeEventHandler<HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement>;
  label: string;
  hint?: string;
  initial?: string | number | null;
  options?: Options;
  /** Makes it a box of so many lines of code. */
  lines?: number;
}

export function Field({ name, label, hint, initial, options, lines, onChange, ...input }: FieldProps) {
  const id = useId();
  const fault = use(Fault);
  const message = fault?.field === name ? fault.message : undefined;
  const note = message ?? hint;
  const shared = {
    id,
    name,
    onChange,
    defaultValue: initial ?? undefined,
    'aria-invalid': Boolean(message),
    'aria-describedby': note && `${id}-note`,
  };
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {options && <select {...shared}>{optionsOf(options)}</select>}
      {lines && <textarea {...shared} rows={lines} spellCheck={false} />}
      {!options && !lines && <input autoComplete="off" {...shared} {...input} />}
      {note && (
        <small id={`${id}-note`} role={message && 'alert'}>
          {note}
        </small>
      )}
    </div>
  );
}

export const AmountField = ({ currency, label, ...field }: FieldProps & { currency: string }) => (
  <Field inputMode="decimal" label={`${label} (${currency.toUpperCase()})`} {...field} />
);

export const Tick = ({ label, ...input }: ComponentProps<'input'> & { label: ReactNode }) => (
  <label className="tick">
    <input type="checkbox" {...input} /> <span>{label}</span>
  </label>
);
