import type { Tone } from './text.tsx';

/** A picture of a figure that is written beside it, and so is hidden from screen readers. */
export const Bar = ({ part, whole, tone }: { part: number; whole: number; tone?: Tone }) => (
  <span className="bar" aria-hidden>
    <span className={tone} style={{ width: `${Math.min(100, (100 * part) / whole || 0)}%` }} />
  </span>
);

interface Measure {
  name: string;
  said: string;
  part: number;
  whole: number;
  tone?: Tone;
}

export const Bars = ({ of }: { of: Measure[] }) => (
  <ul className="bars">
    {of.map(({ name, said, ...bar }) => (
      <li key={name}>
        <div>
          <span>{name}</span> <span className="soft">{said}</span>
        </div>
        <Bar {...bar} />
      </li>
    ))}
  </ul>
);
