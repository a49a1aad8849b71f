import { type ComponentProps, type ReactNode, useState } from 'react';
import { Button } from './button';
import { Table } from './table';

/** A table that grows by `step` rows on request. */
export function PagedTable<Row>({
  step,
  rows,
  ...table
}: ComponentProps<typeof Table<Row>> & { step: number }): ReactNode {
  const [limit, setLimit] = useState(step);
  return (
    <>
      <Table {...table} rows={rows.slice(0, limit)} />
      {rows.length > limit && (
        <div className="flex items-center gap-3 border-t px-4 py-2 text-muted">
          <Button onClick={() => setLimit(limit * 4)}>Show more</Button>
          {limit} of {rows.length}
        </div>
      )}
    </>
  );
}
