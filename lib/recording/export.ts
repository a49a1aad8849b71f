import type { Fold } from '../fold/fold';
import type { Ledger } from '../fold/ledger';
import { CLUSTER, type Observation } from '../model/facts';
import { backendName } from '../model/target';
import { KIND } from '../rollout/kinds';
import { iso, list } from '../text';
import { LOOK_BACK_MS, NotFound } from '../views/moment';
import type { Source } from '../views/source';
import type { Chapter } from '../wire/common';
import type { Rollout } from '../wire/rollout';
import { type Incident, MARGIN_MS } from './incident';
import { neededBy } from './needed';
import { LIMITS, type Recording } from './recording';

function observationsIn<Of>(scope: string, ledger: Ledger<Of>, to: number): Observation[] {
  const observations: Observation[] = [];
  ledger.each(-Infinity, (kind, key, at, value) => {
    // A ledger keeps each value under its own kind.
    if (at <= to) observations.push({ at, scope, kind, key, value } as Observation);
  });
  return observations;
}

function chapterOf(fold: Fold, rollout: Rollout, from: number, to: number): Chapter {
  const start = Math.max(from, Date.parse(rollout.start));
  // An install is dated from its workload's birth, and is known only once a target leads to it.
  const known = fold.backends.get(rollout.backend)?.derived().progress.between(start, to)[0]?.start ?? start;
  const end = rollout.end === null ? to : Math.min(to, Date.parse(rollout.end) + MARGIN_MS);
  return {
    title: `${KIND[rollout.kind]} of ${rollout.name}`,
    from: iso(Math.min(known, end)),
    to: iso(end),
    rollout: rollout.id,
  };
}

/**
 * An incident's observations, with all that the source holds of what led up to it: strips, rules and the kind of a
 * rollout look back, and a replay must show what the live view did. Throws NotFound or TooMuch.
 */
export function record(source: Source, { backends, rollout, to, ...asked }: Incident): Recording {
  const only = backends?.length === 1 ? backends[0] : undefined;
  const fold = source.fold(asked.from - LOOK_BACK_MS, to, only);
  const from = fold.observer
    .between(Math.max(asked.from, fold.floor), to)
    .find(({ value }) => value.state !== 'off')?.start;
  if (from === undefined) throw new NotFound('Nothing was observed in this range.');
  const histories = [...fold.backends.values()].filter(({ id }) => !backends || backends.includes(id));
  if (backends && histories.length === 0) throw new NotFound('No target led to this backend in this range.');

  const cluster = observationsIn(CLUSTER, fold.cluster, to);
  const observations = [
    ...(backends ? cluster.flatMap(neededBy(fold, histories, { from, to })) : cluster),
    ...histories.flatMap(({ id, facts }) => observationsIn(id, facts, to)),
  ];
  const rollouts = rollout
    ? [rollout]
    : source
        .rollouts({ from, to, now: to, backend: only, limit: LIMITS.chapters })
        .filter(({ backend }) => !backends || backends.includes(backend));
  const chapters = rollouts.toReversed().map((each) => chapterOf(fold, each, from, to));
  const names = histories.map(({ id, address }) => (address ? backendName(address) : id));
  const whole = backends ? list(names) : `The cluster ${fold.observer.lastKnown(to)?.context}`;
  return {
    title: ((rollout && chapters[0]?.title) ?? whole).slice(0, LIMITS.titleLength),
    from: iso(from),
    to: iso(to),
    partial: backends !== undefined || (source.about().recording?.partial ?? false),
    chapters,
    floor: fold.floor,
    floors: histories.filter(({ floor }) => floor < fold.floor).map(({ id, floor }) => [id, floor]),
    observations: observations.sort((a, b) => a.at - b.at),
  };
}
