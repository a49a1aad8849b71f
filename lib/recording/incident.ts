import { HOUR, SECOND } from '../text';
import { type Moment, NotFound } from '../views/moment';
import { rolloutView } from '../views/rollouts';
import type { Source } from '../views/source';
import type { Rollout } from '../wire/rollout';
import type { ViewQuery } from '../wire/views';

/** Enough to see how things stood before a rollout and after it. */
export const MARGIN_MS = 2 * SECOND;

/** What is being shared. */
export interface Incident {
  from: number;
  to: number;
  /** Absent for the whole cluster. */
  backends?: string[];
  rollout?: Rollout;
}

/** A rollout is taken whole even if `at` falls inside it: what is shared is the incident, not the screen. */
export function incidentOf(moment: Moment, query: ViewQuery<'summary'>, source: Source): Incident {
  if (query.rollout !== undefined) {
    const now = source.now();
    const { rollout } = rolloutView({ ...moment, at: now }, { id: query.rollout }, source);
    const to = rollout.end === null ? now : Math.min(now, Date.parse(rollout.end) + MARGIN_MS);
    return { from: Date.parse(rollout.start) - MARGIN_MS, to, backends: [rollout.backend], rollout };
  }
  const to = Math.min(moment.at, query.to ?? Infinity);
  const from = Math.max(0, query.from ?? to - HOUR);
  if (from > to) throw new NotFound('This range ends before it begins.');
  return { from, to, backends: query.backend === undefined ? undefined : [query.backend] };
}
