import { compareStatus, isFailing } from '../model/finding';
import { backendName } from '../model/target';
import { DAY, MINUTE, SECOND } from '../text';
import { timelineOf } from '../timeline/timeline';
import type { DisruptionsView, Rollout, RolloutsView, RolloutView, WallView } from '../wire/rollout';
import type { ViewQuery } from '../wire/views';
import { harmOfWorst, overallHeadline } from './headline';
import { type Moment, NotFound } from './moment';
import { visibleBackends } from './overview';
import type { Selection, Source } from './source';
import { leadFinding } from './summaries';

const MOST_ROLLOUTS = 200;
const WALL = {
  following: 4,
  lingerMs: 30 * SECOND,
  recent: 6,
  marginMs: 2 * SECOND,
  longestMs: 10 * MINUTE,
};

export function rangeOf({ at }: Moment, query: { from?: number; to?: number }): Selection {
  const to = Math.min(at, query.to ?? at);
  return { from: query.from ?? to - DAY, to, now: at };
}

export function disruptionsView(moment: Moment, query: ViewQuery<'disruptions'>, source: Source): DisruptionsView {
  return { meta: moment.meta, disruptions: source.disruptions(rangeOf(moment, query)) };
}

export function rolloutsView(moment: Moment, query: ViewQuery<'rollouts'>, source: Source): RolloutsView {
  return {
    meta: moment.meta,
    rollouts: source.rollouts({ ...rangeOf(moment, query), backend: query.backend, limit: MOST_ROLLOUTS }),
  };
}

function changesRevision({ kind }: Rollout): boolean {
  return kind !== 'churn' && kind !== 'certificate';
}

export function rolloutView({ meta, at }: Moment, { id }: ViewQuery<'rollout'>, source: Source): RolloutView {
  const backend = id.slice(0, id.lastIndexOf('@'));
  const start = Number(id.slice(id.lastIndexOf('@') + 1));
  const candidates = Number.isSafeInteger(start) ? source.rollouts({ from: start, to: start, now: at, backend }) : [];
  // A fold that has forgotten how a long rollout began names it by a later time.
  const rollout = candidates.find((each) => each.id === id) ?? candidates[0];
  if (!rollout)
    throw new NotFound(start > at ? 'This rollout has not begun at the time shown.' : `There is no rollout ${id}.`);
  const previous = source
    .rollouts({ from: 0, to: start - 1, now: at, backend, limit: 10 })
    .find(
      (each) =>
        changesRevision(each) === changesRevision(rollout) &&
        (each.workloads.some((name) => rollout.workloads.includes(name)) || rollout.workloads.length === 0),
    );
  return { meta, rollout, previous };
}

export function wallView(moment: Moment, _query: ViewQuery<'wall'>, source: Source): WallView {
  const { at, fold, meta } = moment;
  const backends = visibleBackends(moment);
  const current = source
    .rollouts({ from: at - WALL.lingerMs, to: at, now: at })
    // A backend's earlier verdict must not sit beside its newer rollout.
    .filter(({ backend }, index, all) => all.findIndex((other) => other.backend === backend) === index)
    .sort(
      (a, b) =>
        Number(b.verdict === 'disturbed') - Number(a.verdict === 'disturbed') ||
        Number(a.end !== null) - Number(b.end !== null),
    );
  const following = current.slice(0, WALL.following).flatMap((rollout) => {
    const history = fold.backends.get(rollout.backend);
    const to = rollout.end ? Math.min(at, Date.parse(rollout.end) + WALL.marginMs) : at;
    const from = Math.max(to - WALL.longestMs, Date.parse(rollout.start) - WALL.marginMs);
    return history ? [{ rollout, timeline: timelineOf(fold, history, { from, to, now: at }) }] : [];
  });
  return {
    meta,
    headline: overallHeadline(moment, backends),
    following,
    more: current.length - following.length,
    troubled: backends
      .filter(({ worst }) => isFailing(worst.status) || worst.status === 'unknown')
      .sort((a, b) => compareStatus(a.worst.status, b.worst.status) || harmOfWorst(b) - harmOfWorst(a))
      .map(({ address, worst, targets }) => ({
        name: backendName(address),
        status: worst.status,
        text: leadFinding(targets)?.summary ?? worst.detail ?? '',
      })),
    recent: source
      .rollouts({ from: 0, to: at, now: at, limit: WALL.recent + current.length })
      .filter(({ end }) => end !== null)
      .slice(0, WALL.recent),
  };
}
