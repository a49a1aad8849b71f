import type { BackendHistory } from '@/lib/fold/backend-history';
import type { Fold } from '@/lib/fold/fold';
import { disruptionsOf } from '@/lib/health/disruptions';
import { rolloutsOf } from '@/lib/rollout/verdict';
import { type Incident, targetOf } from '@/lib/views/source';
import type { Disruption, Rollout } from '@/lib/wire/rollout';
import { FOREVER } from './migrations';

export interface Incidents {
  disruption: Disruption;
  rollout: Rollout;
}
export type IncidentType = keyof Incidents;
export const INCIDENT_TYPES: IncidentType[] = ['disruption', 'rollout'];

export function startOf({ start }: Incident): number {
  return Date.parse(start);
}

export function endOf({ end }: Incident): number {
  return end === null ? FOREVER : Date.parse(end);
}

interface Rules<Item> {
  derive(fold: Fold, history: BackendHistory, from: number, now: number): Item[];
  /** Joins what was known of an incident to its `tail`, as a fold that has forgotten its start sees it. */
  join(known: Item, tail: Item): Item;
}

const harmOf = ({ downMs, degradedMs, verdict }: Rollout): number =>
  downMs + degradedMs + Number(verdict === 'disturbed');

const RULES: { [Type in IncidentType]: Rules<Incidents[Type]> } = {
  disruption: {
    derive: (_fold, history, from, now) => disruptionsOf(history, from, now, now),
    join: (known, tail) => ({
      ...tail,
      start: known.start,
      durationMs: startOf(tail) + tail.durationMs - startOf(known),
      slackMs: Math.max(known.slackMs, tail.slackMs),
      kind: known.kind === 'outage' ? known.kind : tail.kind,
      status: known.status === 'down' ? known.status : tail.status,
      stall: known.stall && tail.stall,
    }),
  },
  rollout: {
    derive: (fold, history, from, now) => rolloutsOf(fold, history, { from, to: now, now }),
    join: (known, tail) => ({
      ...(harmOf(known) > harmOf(tail) ? known : tail),
      id: known.id,
      kind: known.kind,
      workloads: known.workloads,
      start: known.start,
      end: tail.end,
      overtaken: tail.overtaken,
      unfinished: tail.unfinished,
    }),
  },
};

/** A backend's incidents that last to `from` or longer, as they stood at `now`. Those `known` keep their start. */
export function judge<Type extends IncidentType>(
  type: Type,
  fold: Fold,
  history: BackendHistory,
  { from, now, known }: { from: number; now: number; known: Incidents[Type][] },
): Incidents[Type][] {
  const { derive, join } = RULES[type];
  const begun = known.filter((each) => startOf(each) <= fold.floor && endOf(each) > fold.floor);
  return derive(fold, history, from, now).map((incident) => {
    const head = startOf(incident) <= fold.floor && begun.find((each) => targetOf(each) === targetOf(incident));
    const isWhole = head && head.start === incident.start && startOf(incident) > history.floor;
    return head && !isWhole ? join(head, incident) : incident;
  });
}
