import type { ReactNode } from 'react';

export interface Column<Row> {
  header: string;
  cell(row: Row): ReactNode;
  /** Give it a width, such as `w-32`. Columns with none share the rest. */
  className?: string;
}

interface Props<Row> {
  label: string;
  columns: Column<Row>[];
  rows: readonly Row[];
  rowKey(row: Row): string;
  isCurrent?(row: Row): boolean;
}

/** Columns keep their width as data arrives. On a narrow screen each row is a stack of labelled values. */
export function Table<Row>({ label, columns, rows, rowKey, isCurrent }: Props<Row>): ReactNode {
  return (
    <div className="@container">
      <table aria-label={label} className="@max-3xl:block w-full table-fixed">
        <thead className="@max-3xl:hidden">
          <tr className="border-b text-left text-muted text-xs">
            {columns.map(({ header, className = '' }) => (
              <th key={header} scope="col" className={`px-2 py-2 font-medium first:pl-4 last:pr-4 ${className}`}>
                {header}
              </th>
            ))}
          </tr>
        </thead>
        <tbody className="@max-3xl:block divide-y">
          {rows.map((row) => (
            <tr
              key={rowKey(row)}
              aria-current={isCurrent?.(row) || undefined}
              className="@max-3xl:block @max-3xl:px-4 @max-3xl:py-2 aria-[current]:bg-accent-soft"
            >
              {columns.map(({ header, cell }) => (
                <td
                  key={header}
                  data-label={header}
                  className="wrap-anywhere @max-3xl:grid @max-3xl:grid-cols-[6rem_minmax(0,1fr)] @max-3xl:py-0.5 @3xl:p-2 align-top @max-3xl:before:text-muted @max-3xl:before:content-[attr(data-label)] @3xl:first:pl-4 @3xl:last:pr-4"
                >
                  <div>{cell(row)}</div>
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
