import { compareText, getOrCreate } from '../collections';
import type { BackendHistory } from '../fold/backend-history';
import { WHOLE_BACKEND } from '../fold/derivation';
import { joinStretches, lengthOf } from '../fold/series';
import type { Status } from '../model/finding';

/** The time that a target spent in one status, at one backend. */
export interface StatusTime {
  backend: string;
  target: string;
  status: Status;
  ms: number;
  /** When it was last in that status. */
  end: number;
}

export interface StatusStretch {
  target: string;
  status: Status;
  start: number;
  end: number;
}

/** The statuses of a backend's targets between two times. Time that was not observed has none. */
export function statusStretches(history: BackendHistory, from: number, to: number): StatusStretch[] {
  return [...history.derived().health].flatMap(([target, series]) =>
    target === WHOLE_BACKEND
      ? []
      : joinStretches(series.between(from, to), (a, b) => a.status === b.status)
          .filter(({ start, end }) => end > start)
          .map(({ start, end, value: { status } }) => ({ target, status, start, end })),
  );
}

export function statusTimes(history: BackendHistory, from: number, to: number): StatusTime[] {
  return statusStretches(history, from, to).map((stretch) => ({
    backend: history.id,
    target: stretch.target,
    status: stretch.status,
    ms: lengthOf(stretch),
    end: stretch.end,
  }));
}

export interface Tally {
  /** The latest, if the target has had several. */
  backend: string;
  end: number;
  ms: Record<Status, number>;
}

/** Sums by target. */
export function tally(times: StatusTime[]): Map<string, Tally> {
  const tallies = new Map<string, Tally>();
  for (const { backend, target, status, ms, end } of times) {
    const sums = getOrCreate(tallies, target, () => ({
      backend,
      end,
      ms: { serving: 0, degraded: 0, down: 0, unknown: 0, inactive: 0 },
    }));
    sums.ms[status] += ms;
    if ((end - sums.end || compareText(sums.backend, backend)) > 0) Object.assign(sums, { backend, end });
  }
  return tallies;
}
