import { X } from 'lucide-react';
import { type ReactNode, type SyntheticEvent, useId, useLayoutEffect, useRef, useState } from 'react';
import { focusScreen } from './page.tsx';

interface DialogProps {
  title: string;
  wide?: boolean;
  close: () => void;
  children: ReactNode;
}

/** Open for as long as it is rendered. The browser keeps the focus inside, and Escape closes it. */
export function Dialog({ title, wide, close, children }: DialogProps) {
  const id = useId();
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    dialog?.querySelector<HTMLElement>('input, select, textarea')?.focus();
    return () => {
      dialog?.close();
      // The button that opened it may have gone with what it did.
      setTimeout(() => document.activeElement === document.body && focusScreen());
    };
  }, []);
  // `close` comes a frame after Escape, and would shut a dialog that was opened again meanwhile. `cancel` comes at once,
  // but not always, and a file picker's bubbles up.
  const leave = ({ target }: SyntheticEvent) => target === ref.current && close();
  return (
    <dialog ref={ref} className={wide ? 'wide' : undefined} aria-labelledby={id} onCancel={leave} onClose={leave}>
      <header>
        <h2 id={id}>{title}</h2>
        <button type="button" className="icon" aria-label="Dismiss" onClick={close}>
          <X />
        </button>
      </header>
      {children}
    </dialog>
  );
}

/** A button that shows more, and changes nothing. Its content is not rendered, and so not fetched, until then. */
export function Peek({ label, title, children }: { label: string; title: string; children: ReactNode }) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <button type="button" onClick={() => setOpen(true)}>
        {label}
      </button>
      {open && (
        <Dialog title={title} wide close={() => setOpen(false)}>
          <div className="stack">{children}</div>
        </Dialog>
      )}
    </>
  );
}
