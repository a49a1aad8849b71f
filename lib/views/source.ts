import { compareText } from '../collections';
import type { Fold } from '../fold/fold';
import { disruptionsOf } from '../health/disruptions';
import { rolloutsOf } from '../rollout/verdict';
import type { Meta } from '../wire/common';
import type { Disruption, Rollout } from '../wire/rollout';

/** Those that touch `from`..`to`, as they stood at `now`: the latest `limit` of them, newest first. */
export interface Selection {
  from: number;
  to: number;
  now: number;
  backend?: string;
  limit?: number;
}

/** Where views get their observations: the running collector, the stored history or a recording. */
export interface Source {
  /** The moment shown when none is asked for. */
  now(): number;
  /** A fold whose observations are complete from `from` to `to`, at least for `backend` if one is named. */
  fold(from: number, to: number, backend?: string): Fold;
  disruptions(selection: Selection): Disruption[];
  rollouts(selection: Selection): Rollout[];
  about(): Pick<Meta, 'history' | 'recording'>;
}

export function newestFirst<Item extends { start: string }>(items: Item[], limit?: number): Item[] {
  return items.sort((a, b) => compareText(b.start, a.start)).slice(0, limit);
}

/** A source that holds everything in one fold. */
export function foldSource(fold: Fold, now: Source['now'], about: Source['about'] = () => ({})): Source {
  const backends = ({ backend }: Selection) =>
    [...fold.backends.values()]
      .filter(({ id }) => backend === undefined || id === backend)
      .sort((a, b) => compareText(a.id, b.id));
  return {
    now,
    about,
    fold: () => fold,
    disruptions: (selection) =>
      newestFirst(
        backends(selection).flatMap((history) => disruptionsOf(history, selection.from, selection.to, selection.now)),
        selection.limit,
      ),
    rollouts: (selection) =>
      newestFirst(
        backends(selection).flatMap((history) => rolloutsOf(fold, history, selection)),
        selection.limit,
      ),
  };
}
