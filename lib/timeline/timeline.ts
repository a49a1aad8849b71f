import { compareText, getOrCreate } from '../collections';
import { equal } from '../equal';
import type { BackendHistory } from '../fold/backend-history';
import { type Derivation, WHOLE_BACKEND } from '../fold/derivation';
import type { Fold } from '../fold/fold';
import { joinStretches, type Stretch } from '../fold/series';
import { iso } from '../text';
import type { StatusSpan } from '../wire/common';
import type { Timeline } from '../wire/timeline';
import { lanesBetween } from './lanes';
import { markersOf } from './markers';

/** A target's status over a range, or that of a backend's worst. */
export function statusSpans(history: BackendHistory, from: number, to: number, target = WHOLE_BACKEND): StatusSpan[] {
  const derived = history.derived();
  const stretches = derived.health.get(target)?.between(from, to) ?? [];
  return joinStretches(stretches, (a, b) => a.status === b.status && a.code === b.code).map(
    ({ start, end, value: { status, code, detail } }) => ({
      start: iso(start),
      end: iso(end),
      slackMs: derived.slackAt(start),
      status,
      code,
      detail,
    }),
  );
}

export function timelineOf(
  fold: Fold,
  history: BackendHistory,
  { from, to, now, target }: { from: number; to: number; now: number; target?: string },
): Timeline {
  const derived = history.derived(target);
  const until = Math.min(to, now);
  const seen = from <= until;
  return {
    backend: history.id,
    from: iso(from),
    to: iso(to),
    availability: seen ? statusSpans(history, from, until, target) : [],
    counts: seen ? countsOf(derived, from, until) : [],
    lanes: seen ? lanesBetween(history, derived, { from, to: until, now }) : [],
    markers: markersOf(fold, history, from, until),
    calls: callsOf(history, from, until, now, target),
  };
}

function countsOf(derived: Derivation, from: number, to: number): Timeline['counts'] {
  type Counts = { observed: number; ready: number; serving: number };
  const steps = new Map<number, Counts>();
  const add = ({ start, end }: Stretch<unknown>, field: keyof Counts): void => {
    const stepAt = (at: number): Counts => getOrCreate(steps, at, () => ({ observed: 0, ready: 0, serving: 0 }));
    stepAt(start)[field]++;
    stepAt(end)[field]--;
  };
  for (const stretch of derived.progress.between(from, to)) add(stretch, 'observed');
  for (const series of derived.lanes.values()) {
    for (const stretch of series.between(from, to).filter(({ value }) => value.inRotation)) {
      add(stretch, 'ready');
      if (stretch.value.does === 'serving') add(stretch, 'serving');
    }
  }
  const total: Counts = { observed: 0, ready: 0, serving: 0 };
  const sorted = [...steps].sort(([a], [b]) => a - b);
  const stretches = sorted.flatMap(([start, step], index) => {
    for (const field of ['observed', 'ready', 'serving'] as const) total[field] += step[field];
    const value = { ready: total.ready, serving: total.serving };
    return total.observed > 0 ? [{ start, end: sorted[index + 1]?.[0] ?? to, value }] : [];
  });
  return joinStretches(stretches, equal).map(({ start, end, value }) => ({
    start: iso(start),
    end: iso(end),
    ...value,
  }));
}

/** All of a backend's targets are counted in one read, so their stretches line up. */
function callsOf(history: BackendHistory, from: number, to: number, now: number, target?: string): Timeline['calls'] {
  const reads = new Map<number, Timeline['calls'][number]>();
  for (const [id, { entries }] of history.facts.tables.calls.sorted()) {
    for (const { at, value } of target === undefined || id === target ? entries : []) {
      if (!value || value.sharedWith || at < from || at > now || value.since > to) continue;
      const read = getOrCreate(reads, at, (): Timeline['calls'][number] => ({
        start: iso(value.since),
        end: iso(at),
        total: 0,
        failed: 0,
        failOpens: 0,
      }));
      read.total += value.total;
      read.failed += value.errors + value.unavailable;
      read.failOpens += value.failOpens;
      if (value.slowMs) read.slowAboveMs = Math.max(read.slowAboveMs ?? 0, value.slowMs.above);
    }
  }
  return [...reads.values()].sort((a, b) => compareText(a.end, b.end));
}
