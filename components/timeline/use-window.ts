import { parseAsInteger, parseAsIsoDateTime, useQueryStates } from 'nuqs';
import { useCallback, useEffect, useState } from 'react';
import { MINUTE } from '@/lib/text';
import { clamp, confine, MAX_SPAN, MIN_SPAN, type Range } from './range';

/** A fixed range, or the latest `last` milliseconds. */
export type TimeWindow = Range | { last: number };

export const DEFAULT_WINDOW: TimeWindow = { last: 5 * MINUTE };

const PARAMETERS = { from: parseAsIsoDateTime, to: parseAsIsoDateTime, last: parseAsInteger };

/** A gesture counts as over after this long. Only then do the URL, the request and the list of pods change. */
const SETTLE_MS = 200;

export interface WindowControl {
  /** What is drawn, which follows a gesture frame by frame. */
  shown: TimeWindow;
  /** What the URL says. */
  settled: TimeWindow;
  atHome: boolean;
  move(window: TimeWindow): void;
  goHome(): void;
}

/** The timeline's range, kept in the URL. `home` holds while the URL names none. */
export function useWindow(home: TimeWindow): WindowControl {
  const [{ from, to, last }, setParameters] = useQueryStates(PARAMETERS);
  const [moving, move] = useState<TimeWindow>();

  useEffect(() => {
    if (!moving) return;
    const timer = setTimeout(() => {
      void setParameters(
        'last' in moving
          ? { from: null, to: null, last: Math.round(moving.last) }
          : { from: new Date(Math.round(moving.from)), to: new Date(Math.round(moving.to)), last: null },
      ).then(() => move((newest) => (newest === moving ? undefined : newest)));
    }, SETTLE_MS);
    return () => clearTimeout(timer);
  }, [moving, setParameters]);

  const goHome = useCallback(() => {
    move(undefined);
    void setParameters(null);
  }, [setParameters]);

  let settled = home;
  if (from && to && from < to) settled = confine({ from: from.getTime(), to: to.getTime() }, Number.POSITIVE_INFINITY);
  else if (last !== null && last > 0) settled = { last: clamp(last, MIN_SPAN, MAX_SPAN) };
  return { shown: moving ?? settled, settled, atHome: !moving && settled === home, move, goHome };
}
