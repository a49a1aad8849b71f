import { compareText } from '../collections';
import type { BackendHistory } from '../fold/backend-history';
import type { Fold } from '../fold/fold';
import { disruptionsOf } from '../health/disruptions';
import { type StatusTime, statusTimes } from '../health/uptime';
import { rolloutsOf } from '../rollout/verdict';
import type { Meta } from '../wire/common';
import type { Grade } from '../wire/history';
import type { Disruption, Rollout } from '../wire/rollout';

/** Those that touch `from`..`to`, as they stood at `now`: the latest `limit` of them, newest first. */
export interface Selection {
  from: number;
  to: number;
  now: number;
  backend?: string;
  grade?: Grade;
  /** Part of the backend's or the target's id, in lower case. */
  search?: string;
  limit?: number;
}

export type Incident = Disruption | Rollout;

export function gradeOf(incident: Incident): Grade {
  return 'verdict' in incident ? incident.verdict : incident.kind;
}

/** Empty for a rollout, which is the whole backend's. */
export function targetOf(incident: Incident): string {
  return 'target' in incident ? incident.target : '';
}

/** The latest of the incidents that pass a selection's filters. */
export function pick<Item extends Incident>(items: Item[], { grade, search = '', limit }: Selection): Item[] {
  return items
    .filter(
      (item) =>
        (!grade || gradeOf(item) === grade) && `${item.backend} ${targetOf(item)}`.toLowerCase().includes(search),
    )
    .sort(
      (a, b) =>
        compareText(b.start, a.start) || compareText(a.backend, b.backend) || compareText(targetOf(a), targetOf(b)),
    )
    .slice(0, limit);
}

/** A request that would load more history than one request may. */
export class TooMuch extends Error {}

/** Where views get their observations: the running collector, the stored history or a recording. */
export interface Source {
  /** The moment shown when none is asked for. */
  now(): number;
  /** A fold whose observations are complete from `from` to `to`, at least for `backend` if one is named. */
  fold(from: number, to: number, backend?: string): Fold;
  disruptions(selection: Selection): Disruption[];
  rollouts(selection: Selection): Rollout[];
  statusTimes(from: number, to: number): StatusTime[];
  about(): Pick<Meta, 'history' | 'recording'>;
  /** Present where the observations are a stranger's. It runs work on them, and throws TooMuch if that takes too long. */
  bounded?<Result>(work: () => Result): Result;
}

export function newestFirst<Item extends { start: string }>(items: Item[], limit?: number): Item[] {
  return items.sort((a, b) => compareText(b.start, a.start)).slice(0, limit);
}

/** A source that holds everything in one fold. */
export function foldSource(fold: Fold, now: Source['now'], about: Source['about'] = () => ({})): Source {
  const backends = ({ backend }: Selection): BackendHistory[] =>
    [...fold.backends.values()].filter(({ id }) => backend === undefined || id === backend);
  return {
    now,
    about,
    fold: () => fold,
    disruptions: (selection) =>
      pick(
        backends(selection).flatMap((history) => disruptionsOf(history, selection.from, selection.to, selection.now)),
        selection,
      ),
    rollouts(selection) {
      // A verdict is known only once judged, so a filter on it comes before the limit.
      const range = { ...selection, limit: selection.grade ? undefined : selection.limit };
      return pick(
        backends(selection).flatMap((history) => rolloutsOf(fold, history, range)),
        selection,
      );
    },
    statusTimes: (from, to) => [...fold.backends.values()].flatMap((history) => statusTimes(history, from, to)),
  };
}
