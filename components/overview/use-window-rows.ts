import { useWindowVirtualizer } from '@tanstack/react-virtual';
import { type CSSProperties, useLayoutEffect, useState } from 'react';

interface WindowRows<Row> {
  /** Props for the element that holds the rows. Its padding stands in for those that are out of sight. */
  body: { ref(element: HTMLElement | null): void; style: CSSProperties };
  visible: { row: Row; key: string; index: number }[];
  /** The ref of each row, which must also carry its index as `data-index`. */
  measure(element: Element | null): void;
}

/** Only the rows in and near the window. Those beyond its edge let the Tab key walk through them all. */
export function useWindowRows<Row>(rows: readonly Row[], rowKey: (row: Row) => string): WindowRows<Row> {
  const [body, setBody] = useState<HTMLElement | null>(null);
  const [top, setTop] = useState(0);
  useLayoutEffect(() => {
    if (body) setTop(Math.round(body.getBoundingClientRect().top + window.scrollY));
  });
  const virtualizer = useWindowVirtualizer({
    count: rows.length,
    estimateSize: () => 57,
    overscan: 12,
    scrollMargin: top,
    useFlushSync: false,
  });
  const items = virtualizer.getVirtualItems();
  const paddingTop = (items[0]?.start ?? top) - top;
  const paddingBottom = virtualizer.getTotalSize() - ((items.at(-1)?.end ?? top) - top);
  return {
    body: { ref: setBody, style: { paddingTop, paddingBottom } },
    visible: items.flatMap(({ index }) => {
      const row = rows[index];
      return row === undefined ? [] : [{ row, key: rowKey(row), index }];
    }),
    measure: virtualizer.measureElement,
  };
}
