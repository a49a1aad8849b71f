'use client';
import { parseAsBoolean, useQueryState } from 'nuqs';
import { type ReactNode, useDeferredValue, useId, useMemo } from 'react';
import { duration, iso, SECOND } from '@/lib/text';
import type { TimelineView } from '@/lib/wire/timeline';
import { useView } from '../data/use-view';
import { Section } from '../ui/section';
import { Loaded, Loading } from '../ui/states';
import { Controls } from './controls';
import { Explorer } from './explorer';
import { Legend } from './legend';
import { clamp, confine, latest, MAX_SPAN, MIN_SPAN, type Range, spanOf, surroundings, zoom } from './range';
import { COMPACT, layOut, podsIn, ROOMY } from './rows';
import { SpansTable } from './spans-table';
import { StartupTable } from './startup-table';
import { tracksOf } from './tracks';
import { DEFAULT_WINDOW, type TimeWindow, useWindow, type WindowControl } from './use-window';

const MOST_ROOMY_PODS = 8;

function useRange(window: TimeWindow, now: number): Range {
  const { from, to } = 'last' in window ? latest(window.last, now) : window;
  return useMemo(() => ({ from, to }), [from, to]);
}

function Panel({
  reply: newest,
  control,
  footer,
}: { reply: TimelineView; control: WindowControl } & Pick<Props, 'footer'>): ReactNode {
  // The page's answer is painted before the chart catches up.
  const reply = useDeferredValue(newest);
  const help = useId();
  const [tabular, setTabular] = useQueryState('table', parseAsBoolean.withDefault(false));
  const now = Date.parse(reply.meta.at);
  const range = useRange(control.shown, now);
  const settled = useRange(control.settled, now);

  const known = Math.min(now, Date.parse(reply.timeline.to));
  const tracks = useMemo(() => tracksOf(reply.timeline, known), [reply.timeline, known]);
  const pods = useMemo(() => podsIn(tracks, settled), [tracks, settled]);
  const layout = useMemo(() => layOut(tracks, pods, pods.length > MOST_ROOMY_PODS ? COMPACT : ROOMY), [tracks, pods]);

  const show = (next: Range): void => control.move(confine(next, now));
  function zoomBy(factor: number, anchor?: number): void {
    if (anchor === undefined && 'last' in control.shown) {
      control.move({ last: clamp(control.shown.last * factor, MIN_SPAN, MAX_SPAN) });
    } else show(zoom(range, factor, anchor ?? (range.from + range.to) / 2));
  }

  return (
    <>
      <Section
        title="Timeline"
        note={`${'last' in control.shown ? 'The latest ' : ''}${duration(spanOf(range))}`}
        actions={<Controls {...{ control, range, tabular, setTabular, zoomBy }} />}
        flush={tabular}
      >
        {tabular ? (
          <SpansTable layout={layout} range={settled} />
        ) : (
          <>
            <div className="-mx-3 -mt-2 sm:-mx-2">
              <Explorer {...{ tracks, layout, range, now, help, show, zoomBy }} goHome={control.goHome} />
            </div>
            <div className="mt-2 space-y-1.5 border-t pt-3 text-xs">
              <Legend />
              <p id={help} className="text-muted max-sm:sr-only">
                Drag to pan. Shift-drag, double-click or Ctrl-scroll to zoom. Keys: ← → step through changes, ↑ ↓ choose
                a row, + − zoom, Shift ← → pan, 0 resets.
              </p>
            </div>
          </>
        )}
        {footer && <div className={tabular ? 'border-t p-4' : 'mt-3'}>{footer(settled)}</div>}
      </Section>
      <StartupTable pods={pods} />
    </>
  );
}

interface Props {
  backend: string;
  target?: string;
  /** What to show until the user chooses a range. */
  home?: TimeWindow;
  /** Goes below the chart, and is given the range on screen. */
  footer?(range: Range): ReactNode;
}

/** A backend's timeline, and the startup times of the pods on it. */
export function BackendTimeline({ backend, target, home = DEFAULT_WINDOW, footer }: Props): ReactNode {
  const control = useWindow(home);
  const { settled } = control;
  const fetched = 'last' in settled ? undefined : surroundings(settled);
  const view = useView('timeline', {
    backend,
    target,
    from: fetched && iso(fetched.from),
    to: fetched && iso(fetched.to),
    // Twice what shows, so that a drag has something to bring into sight.
    lastMs: 'last' in settled ? Math.max(2 * settled.last, SECOND) : undefined,
  });
  return (
    <Loaded view={view} fallback={<Loading className="h-96" />}>
      {(reply) => <Panel reply={reply} control={control} footer={footer} />}
    </Loaded>
  );
}
