import { WHOLE_BACKEND } from '../fold/derivation';
import type { Fold } from '../fold/fold';
import { type Right, SINGLE } from '../model/facts';
import { type Status, worstStatus } from '../model/finding';
import { Scene } from '../rules/scene';
import { HOUR, iso } from '../text';
import type { Meta } from '../wire/common';
import type { Source } from './source';

/** A request for something that is not there. */
export class NotFound extends Error {}

/** How far back the strips and the rules look. */
export const LOOK_BACK_MS = HOUR;

export interface Moment {
  at: number;
  fold: Fold;
  /** While the API server is away, the last state that was seen. */
  scene: Scene;
  meta: Meta;
}

/** What every view starts from. */
export function momentOf(source: Source, query: { at?: number }): Moment {
  const at = Math.min(query.at ?? Infinity, source.now());
  const fold = source.fold(at - LOOK_BACK_MS, at);
  const observer = fold.observer.at(at);
  const about = source.about();
  const state = observer?.state ?? (query.at === undefined && !about.recording ? 'starting' : 'off');
  const lastLive = fold.lastLive(at);
  const scene = new Scene(fold, state === 'stale' && lastLive !== undefined ? lastLive - 1 : at);
  const meta: Meta = {
    at: iso(at),
    mode: about.recording ? 'recording' : query.at === undefined ? 'live' : 'past',
    cluster: observer?.context ?? fold.observer.entries[0]?.value?.context ?? '',
    version: observer?.version,
    freshness: {
      state,
      since: state === 'live' || lastLive === undefined ? undefined : iso(lastLive),
      message: observer?.message,
    },
    overall: state === 'live' ? overallStatus(fold, at) : 'unknown',
    denied: deniedRights(fold, at),
    ...about,
  };
  return { at, fold, scene, meta };
}

function overallStatus(fold: Fold, at: number): Status {
  const statuses = [...fold.backends.values()].map((history): Status => {
    const health = history.derived().health.get(WHOLE_BACKEND)?.at(at);
    return health?.status ?? (history.facts.tables.target.at(at).size > 0 ? 'unknown' : 'inactive');
  });
  return worstStatus(hidesTargets(fold.observer.at(at)?.denied ?? []) ? [...statuses, 'unknown'] : statuses);
}

/** Whether a whole kind of target may exist without our knowing. */
export function hidesTargets(denied: Right[]): boolean {
  return denied.some(({ resource }) =>
    /^(\w+webhookconfigurations|customresourcedefinitions|apiservices)$/.test(resource),
  );
}

function deniedRights(fold: Fold, at: number): Right[] {
  const rights = [
    ...(fold.observer.at(at)?.denied ?? []),
    ...[...fold.backends.values()].flatMap(({ facts }) => facts.tables.sight.get(SINGLE)?.at(at)?.denied ?? []),
  ];
  const distinct = new Map(rights.map((right) => [`${right.namespace ?? ''} ${right.resource} ${right.verb}`, right]));
  return [...distinct].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, right]) => right);
}
