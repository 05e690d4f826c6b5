import { CloudOff, Inbox, SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Failure } from '../api/client.ts';
import type { Tone } from './text.tsx';

export interface Reading<T> {
  data: T | undefined;
  error?: Error | null;
  refetch?: () => unknown;
}

export const Empty = ({
  title,
  children,
  icon = <Inbox />,
}: {
  title: string;
  children?: ReactNode;
  icon?: ReactNode;
}) => (
  <div className="empty">
    {icon}
    <strong>{title}</strong>
    {children && <div>{children}</div>}
  </div>
);

export const NoMatch = () => (
  <Empty title="Nothing matches" icon={<SearchX />}>
    Try other words, or clear the filters.
  </Empty>
);

export const Notice = ({ tone, children }: { tone: Tone; children: ReactNode }) => (
  <div className={`notice ${tone}`} role={tone === 'bad' ? 'alert' : undefined}>
    {children}
  </div>
);

export function Failed({ error, retry }: { error: Error; retry?: () => unknown }) {
  const missing = (error as Failure).status === 404;
  return (
    <div role="alert">
      <Empty title={missing ? 'Not found' : 'This could not be loaded'} icon={missing ? <SearchX /> : <CloudOff />}>
        <p>{error.message}</p>
        {!missing && retry && (
          <button type="button" onClick={() => retry()}>
            Try again
          </button>
        )}
      </Empty>
    </div>
  );
}

export const Loading = () => <div className="loading" role="progressbar" aria-label="Loading" />;

/** What was read stays in view when reading it again fails, with a word that it may be old. */
export function Loaded<T>({ from, children }: { from: Reading<T>; children: (data: T) => ReactNode }) {
  const { data, error, refetch } = from;
  if (data === undefined) return error ? <Failed error={error} retry={refetch} /> : <Loading />;
  return (
    <>
      {error && <Notice tone="warn">This may be out of date. {error.message}</Notice>}
      {children(data)}
    </>
  );
}

export const CatchingUp = () => (
  <Notice tone="info">After a rush of sales, the newest may be missing here for a moment.</Notice>
);
