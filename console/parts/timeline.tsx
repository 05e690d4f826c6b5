import type { ReactNode } from 'react';
import type { Tone } from './text.tsx';

export interface Moment {
  title: ReactNode;
  tone: Tone;
  aside?: ReactNode;
  body?: ReactNode;
}

export const Timeline = ({ moments }: { moments: Moment[] }) => (
  <ol className="timeline">
    {moments.map(({ title, tone, aside, body }, place) => (
      <li key={place} className={tone}>
        <header>
          <strong>{title}</strong>
          <small>{aside}</small>
        </header>
        {body}
      </li>
    ))}
  </ol>
);
