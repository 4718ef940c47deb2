import { type ReactNode, useEffect, useRef, useState } from "react";
import { useKeys } from "./keys.ts";

export interface Column<Row> {
  name: string;
  cell: (row: Row) => ReactNode;
  /** `grow` takes the spare width; `minor` is left out at a phone's width. */
  className?: string;
}

interface TableProps<Row> {
  label: string;
  rows: Row[];
  keyOf: (row: Row) => string | number;
  columns: (Column<Row> | false)[];
  /** The row that the keyboard is on. */
  current?: Row;
}

export function Table<Row>({ label, rows, keyOf, columns, current }: TableProps<Row>): ReactNode {
  const shown = columns.filter((column) => column !== false);
  const marked = useScrollTo<HTMLTableRowElement>(current && keyOf(current));
  return (
    <table className="table" aria-label={label}>
      <thead>
        <tr>
          {shown.map(({ name, className }) => (
            <th key={name} className={className}>
              {name}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={keyOf(row)} ref={row === current ? marked : undefined} aria-current={row === current || undefined}>
            {shown.map(({ name, className, cell }) => (
              <td key={name} className={className} data-column={name}>
                {cell(row)}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

/** A ref whose element is brought into view each time that `key` changes from one value to another. */
export function useScrollTo<Target extends Element>(key: unknown): React.RefObject<Target | null> {
  const ref = useRef<Target>(null);
  const last = useRef(key);
  useEffect(() => {
    if (last.current !== key) ref.current?.scrollIntoView({ block: "nearest" });
    last.current = key;
  }, [key]);
  return ref;
}

/**
 * The row that `j` and `k` move. It follows its row as the list changes, so that a key never lands on one that
 * has just arrived. When its row leaves, it takes the row in that place.
 */
export function useCurrentRow<Row>(
  rows: Row[],
  keyOf: (row: Row) => string | number,
  firstIndex = 0,
): [Row | undefined, (row: Row) => void] {
  const [place, setPlace] = useState<{ key?: string | number; index: number }>({ index: firstIndex });
  const found = rows.findIndex((row) => keyOf(row) === place.key);
  const index = found >= 0 ? found : Math.max(0, Math.min(place.index, rows.length - 1));
  const current = rows[index];
  const moveTo = (row: Row | undefined): void => {
    if (row) setPlace({ key: keyOf(row), index: rows.indexOf(row) });
  };
  if (current && (keyOf(current) !== place.key || index !== place.index)) moveTo(current);
  useKeys({ j: () => moveTo(rows[index + 1]), k: () => moveTo(rows[index - 1]) });
  return [current, moveTo];
}
