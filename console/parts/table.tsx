import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { Loaded, type Reading } from './states.tsx';

export interface Column<Row> {
  name: string;
  cell: (row: Row) => ReactNode;
  /** What stands in the heading, if not the name. */
  head?: ReactNode;
  /** `minor` is left out on a phone. The heading of `actions` is only for screen readers. */
  kind?: 'number' | 'minor' | 'minor number' | 'cost' | 'actions' | 'tick';
}

interface Paged<Row> extends Reading<Row[]> {
  previous?: () => void;
  next?: () => void;
}

interface TableProps<Row> {
  label: string;
  list: Paged<Row>;
  columns: Column<Row>[];
  empty?: ReactNode;
  /** Makes the first cell a link, which the whole row follows. */
  href?: (row: Row) => string;
}

export function Pager({ previous, next }: Pick<Paged<unknown>, 'previous' | 'next'>) {
  if (!previous && !next) return null;
  // A button that became `disabled` under the keyboard would drop the focus.
  return (
    <div className="pager">
      <button type="button" aria-disabled={!previous} onClick={previous}>
        Previous
      </button>
      <button type="button" aria-disabled={!next} onClick={next}>
        Next
      </button>
    </div>
  );
}

function Rows<Row>({ label, columns, href, rows }: TableProps<Row> & { rows: Row[] }) {
  return (
    <table aria-label={label}>
      <thead>
        <tr>
          {columns.map(({ name, head = name, kind }) => (
            <th key={name} scope="col" className={kind}>
              {kind === 'actions' ? <span className="unseen">{name}</span> : head}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row, place) => (
          <tr key={(row as { id?: string }).id ?? place}>
            {columns.map(({ name, cell, kind }, index) => (
              <td key={name} className={kind}>
                {href && index === 0 ? (
                  <Link className="whole-row" href={href(row)}>
                    {cell(row)}
                  </Link>
                ) : (
                  cell(row)
                )}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export const Table = <Row,>(props: TableProps<Row>) => (
  <Loaded from={props.list}>
    {(rows) => (
      <div className="table">
        {rows.length > 0 ? <Rows {...props} rows={rows} /> : props.empty}
        <Pager {...props.list} />
      </div>
    )}
  </Loaded>
);

/** Pages through rows that are all here already. */
export function useSlices<Row>(rows: Row[], size = 10): Paged<Row> {
  const [start, setStart] = useState(0);
  return {
    data: rows.slice(start, start + size),
    previous: start > 0 ? () => setStart(start - size) : undefined,
    next: start + size < rows.length ? () => setStart(start + size) : undefined,
  };
}
