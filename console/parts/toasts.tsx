import { useEffect, useState } from 'react';

const SHOWN_MS = 5000;

let show: (message: { text: string }) => void = () => {};

/** Says that something was done, to the eye and to a screen reader. */
export const announce = (text: string): void => show({ text });

export function Toasts() {
  const [message, setMessage] = useState<{ text: string }>();
  useEffect(() => {
    show = setMessage;
    const timer = message && setTimeout(() => setMessage(undefined), SHOWN_MS);
    return () => clearTimeout(timer);
  }, [message]);
  return (
    <div className="toasts" role="status">
      {message && <p>{message.text}</p>}
    </div>
  );
}
