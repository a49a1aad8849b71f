'use client';
import { type KeyboardEvent, type ReactNode, useMemo, useState } from 'react';
import { useSize } from '../ui/use-size';
import { Chart, scaleFor } from './chart';
import { timeOf, xOf } from './geometry';
import { clamp, pan, type Range, reveal, spanOf } from './range';
import { type Cursor, nextChange } from './reading';
import { Readout } from './readout';
import { AXIS_HEIGHT, type Layout, type Row, rowAt } from './rows';
import type { Tracks } from './tracks';
import { useGestures } from './use-gestures';

const REACH_PX = 5;
const READOUT_PX = 320;

interface Props {
  tracks: Tracks;
  layout: Layout;
  range: Range;
  now: number;
  /** The id of the text that lists the keys. */
  help: string;
  show(range: Range): void;
  zoomBy(factor: number, anchor?: number): void;
  goHome(): void;
}

/** The chart under the pointer and the keyboard. Pods scroll beneath its head when there are too many to show. */
export function Explorer({ tracks, layout, range, now, help, show, zoomBy, goHome }: Props): ReactNode {
  const [measure, { width, height }] = useSize();
  const [scrolled, setScrolled] = useState(0);
  const scroll = clamp(scrolled, 0, Math.max(layout.height - height, 0));
  const scale = useMemo(() => scaleFor(range, width), [range, width]);
  const rows = useMemo(() => [...layout.head, ...layout.pods], [layout]);

  // The pointer holds a place on the screen, and the keyboard a moment: they part when the chart moves.
  const [spot, setSpot] = useState<{ x: number; y: number }>();
  const [stepped, setStepped] = useState<Cursor>();
  const { ref, handlers, selection } = useGestures(scale, show, (next) => {
    setSpot(next);
    if (next) setStepped(undefined);
  });
  const pointed = spot && spot.x >= scale.left && spot.x <= scale.right && rowAt(layout, spot.y, scroll);
  const cursor: Cursor | undefined = pointed
    ? { row: pointed.key, time: timeOf(scale, spot.x), reachMs: timeOf(scale, scale.left + REACH_PX) - range.from }
    : stepped;
  const row = rows.find(({ key }) => key === cursor?.row);

  function stepTo(scroller: HTMLElement, next: Row | undefined, time: number): void {
    if (!next) return;
    setSpot(undefined);
    setStepped({ row: next.key, time, reachMs: 0 });
    if (reveal(range, time) !== range) show(reveal(range, time));
    if (next.pod) scroller.scrollTop = clamp(scroll, next.top + next.height - height, next.top - layout.headHeight);
  }

  function onKeyDown(event: KeyboardEvent<HTMLElement>): void {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const current = row ?? rows.find(({ kind }) => kind === 'availability');
    if (!current) return;
    const sideways = (direction: 1 | -1): void => {
      const time = cursor?.time ?? (direction > 0 ? range.from : Math.min(range.to, now));
      if (event.shiftKey) show(pan(range, (direction * spanOf(range)) / 5));
      else stepTo(event.currentTarget, current, nextChange(current, time, direction) ?? time);
    };
    const vertically = (direction: 1 | -1): void => {
      const next = row ? rows[rows.indexOf(row) + direction] : current;
      stepTo(event.currentTarget, next, cursor?.time ?? (range.from + range.to) / 2);
    };
    const actions: Record<string, () => void> = {
      ArrowLeft: () => sideways(-1),
      ArrowRight: () => sideways(1),
      ArrowUp: () => vertically(-1),
      ArrowDown: () => vertically(1),
      '+': () => zoomBy(1 / 2, cursor?.time),
      '=': () => zoomBy(1 / 2, cursor?.time),
      '-': () => zoomBy(2, cursor?.time),
      '0': goHome,
      Escape: dismiss,
    };
    const action = actions[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }

  function dismiss(): void {
    setSpot(undefined);
    setStepped(undefined);
  }

  const x = cursor ? xOf(scale, cursor.time) : 0;
  const top = row ? row.top - (row.pod ? scroll : 0) : 0;
  const bottom = top + (row?.height ?? 0);
  return (
    <div className="relative">
      <div
        ref={measure}
        role="application"
        aria-label="Timeline chart"
        aria-describedby={help}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the arrow keys read the chart.
        tabIndex={0}
        onKeyDown={onKeyDown}
        onBlur={dismiss}
        onScroll={(event) => setScrolled(event.currentTarget.scrollTop)}
        className="max-h-[max(26rem,78vh)] select-none overflow-y-auto overflow-x-hidden"
      >
        <div style={{ height: layout.height }}>
          <div
            ref={ref}
            {...handlers}
            className="sticky top-0 cursor-crosshair touch-pan-y touch-pinch-zoom"
            style={{ height }}
          >
            <div className="pointer-events-none">
              {width > 0 && <Chart {...{ tracks, layout, range, now, width, height, scroll }} />}
              {row && (
                <>
                  <div className="absolute inset-x-0 bg-fg/5" style={{ top, height: row.height }} />
                  <div className="absolute bottom-0 w-px bg-fg" style={{ left: x, top: AXIS_HEIGHT }} />
                </>
              )}
              {selection && (
                <div
                  className="absolute inset-y-0 border-accent border-x bg-accent-fill/20"
                  style={{ left: xOf(scale, selection.from), right: width - xOf(scale, selection.to) }}
                />
              )}
            </div>
          </div>
        </div>
      </div>
      <div
        role="status"
        aria-label="Read-out"
        aria-live={pointed ? 'off' : 'polite'}
        className="pointer-events-none absolute z-20"
        style={{
          width: Math.min(READOUT_PX, width),
          left: Math.max(x + 12 + READOUT_PX > width ? x - 12 - READOUT_PX : x + 12, 0),
          ...(top > 260 ? { bottom: height - top + 2 } : { top: bottom + 2 }),
        }}
      >
        {row && cursor && <Readout row={row} cursor={cursor} />}
      </div>
    </div>
  );
}
