import { nice, ticks } from 'd3-array';
import { type PointerEvent, type ReactElement, useState } from 'react';

interface Column {
  /** Shown on the horizontal axis. */
  label: string;
  value: number;
  valueText: string;
  detail: string;
}

interface Props {
  label: string;
  columns: Column[];
  formatTick(value: number): string;
}

const TICK_COUNT = 4;
/** As many as fit at a phone's width. */
const MAX_AXIS_LABELS = 5;

const toPercent = (fraction: number): string => `${fraction * 100}%`;

/** A transparent range input covers the plot, so that the keyboard, touch and screen readers can select a column. */
export function ColumnChart({ label, columns, formatTick }: Props): ReactElement {
  const [selectedIndex, setSelectedIndex] = useState<number>();
  const values = columns.map(({ value }) => value);
  const [min, max] = nice(Math.min(0, ...values), Math.max(1, ...values), TICK_COUNT);
  const scaleValue = (value: number): number => (value - min) / (max - min);
  const labelInterval = Math.ceil(columns.length / MAX_AXIS_LABELS);
  const inputIndex = selectedIndex ?? columns.length - 1;
  const column = columns[inputIndex];
  const tipOffset = toPercent((inputIndex + 0.5) / columns.length);

  function selectUnderPointer({ clientX, currentTarget }: PointerEvent): void {
    const { left, width } = currentTarget.getBoundingClientRect();
    const index = Math.floor(((clientX - left) / width) * columns.length);
    setSelectedIndex(Math.max(0, Math.min(index, columns.length - 1)));
  }

  return (
    <div className="chart">
      {ticks(min, max, TICK_COUNT).map((tick) => (
        <div key={tick} className="chart-tick" style={{ bottom: toPercent(scaleValue(tick)) }} aria-hidden>
          <span>{formatTick(tick)}</span>
        </div>
      ))}
      <div className="chart-columns" aria-hidden>
        {columns.map(({ label: axisLabel, value, detail }, index) => (
          <div key={detail} className="chart-column" data-selected={index === selectedIndex}>
            <div
              className="chart-bar"
              style={{
                top: toPercent(1 - scaleValue(Math.max(0, value))),
                bottom: toPercent(scaleValue(Math.min(0, value))),
              }}
            />
            {index % labelInterval === Math.floor((labelInterval - 1) / 2) && <span>{axisLabel}</span>}
          </div>
        ))}
      </div>
      <input
        type="range"
        aria-label={label}
        aria-valuetext={`${column?.valueText}, ${column?.detail}`}
        max={columns.length - 1}
        value={inputIndex}
        onChange={({ target }) => setSelectedIndex(target.valueAsNumber)}
        onFocus={() => setSelectedIndex(inputIndex)}
        onBlur={() => setSelectedIndex(undefined)}
        onPointerMove={selectUnderPointer}
        onPointerLeave={() => setSelectedIndex(undefined)}
      />
      {selectedIndex !== undefined && (
        <div className="tip" style={{ left: tipOffset, translate: `-${tipOffset}` }} aria-hidden>
          <strong>{column?.valueText}</strong>
          <small>{column?.detail}</small>
        </div>
      )}
    </div>
  );
}
