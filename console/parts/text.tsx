import { Check, Copy as CopyIcon } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { announce } from './toasts.tsx';
import { sentence } from './words.ts';

export type Tone = 'good' | 'warn' | 'bad' | 'info' | 'plain';

const STATUSES: Record<Exclude<Tone, 'plain'>, string> = {
  good: 'done completed delivered succeeded approved applied active live accepted won settled paid same',
  warn: 'pending pending_approval authentication_required awaiting_payment asked open waiting taken invited stale trial changed',
  bad: 'failed rejected refused lost sold_out',
  info: 'confirmed processing shipped in_progress ready_for_payment running scheduled',
};

export const toneOf = (status: string): Tone =>
  (Object.entries(STATUSES).find(([, names]) => names.split(' ').includes(status))?.[0] as Tone) ?? 'plain';

export const Badge = ({ status, tone = toneOf(status) }: { status: string; tone?: Tone }) => (
  <span className={`badge ${tone}`}>{sentence(status)}</span>
);

export function When({ at, seconds }: { at: string; seconds?: boolean }) {
  const date = new Date(at);
  const year = date.getFullYear() === new Date().getFullYear() ? undefined : 'numeric';
  const second = seconds ? '2-digit' : undefined;
  return (
    <time dateTime={at} title={date.toString()}>
      {date.toLocaleString([], { year, month: 'short', day: 'numeric', hour: 'numeric', minute: '2-digit', second })}
    </time>
  );
}

/** Ids begin with their time, so it is the end that tells them apart. */
export const shortId = (id: string): string => id.replace(/^([a-z]+_)\w{8,}(\w{8})$/, '$1…$2');

export const IdLink = ({ to, id }: { to: string; id: string }) => (
  <Link className="id" href={`/${to}/${encodeURIComponent(id)}`} title={id}>
    {shortId(id)}
  </Link>
);

export function Copyable({ text, label }: { text: string; label: string }) {
  const [copied, setCopied] = useState(false);
  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
      setCopied(true);
    } catch {
      announce('The browser would not copy it. Select the text, and copy it by hand.');
    }
  }
  return (
    <span className="copyable">
      <code>{text}</code>
      <button type="button" className="icon" aria-label={copied ? 'Copied' : `Copy ${label}`} onClick={copy}>
        {copied ? <Check /> : <CopyIcon />}
      </button>
    </span>
  );
}

export const Json = ({ value }: { value: unknown }) => (
  // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so a keyboard must be able to reach it.
  <pre tabIndex={0}>{typeof value === 'string' ? value : JSON.stringify(value, null, 2)}</pre>
);

export const Reveal = ({ label, value }: { label: string; value: unknown }) => (
  <details>
    <summary>{label}</summary>
    <Json value={value} />
  </details>
);

/** Names and their values. One without a value is left out. */
export const Facts = ({ of }: { of: Record<string, ReactNode> }) => (
  <dl className="facts">
    {Object.entries(of)
      .filter(([, value]) => value || value === 0)
      .map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
  </dl>
);

export const Stacked = ({ children, under }: { children: ReactNode; under: ReactNode }) => (
  <>
    {children}
    {under && <small>{under}</small>}
  </>
);

export const Secret = ({ text, label, children }: { text: string; label: string; children: ReactNode }) => (
  <div className="stack secret">
    <p>{children}</p>
    <Copyable text={text} label={label} />
  </div>
);
