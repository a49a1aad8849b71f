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
      <table aria-label={label} className="@max-2xl:block w-full table-fixed">
        <thead className="@max-2xl:hidden">
          <tr className="border-b text-left text-muted text-xs">
            {columns.map(({ header, className = '' }) => (
              <th key={header} scope="col" className={`px-2 py-2 font-medium first:pl-4 last:pr-4 ${className}`}>
                {header}
              </th>
            ))}
          </tr>
        </thead>
        <tbody className="@max-2xl:block divide-y">
          {rows.map((row) => (
            <tr
              key={rowKey(row)}
              aria-current={isCurrent?.(row) || undefined}
              className="@max-2xl:block @max-2xl:px-4 @max-2xl:py-2 aria-[current]:bg-accent-soft"
            >
              {columns.map(({ header, cell }) => (
                <td
                  key={header}
                  data-label={header}
                  className="wrap-anywhere @max-2xl:grid @max-2xl:grid-cols-[6rem_minmax(0,1fr)] @max-2xl:py-0.5 @2xl:p-2 align-top @max-2xl:before:text-muted @max-2xl:before:content-[attr(data-label)] @2xl:first:pl-4 @2xl:last:pr-4"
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
