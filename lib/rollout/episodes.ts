import type { BackendHistory } from '../fold/backend-history';
import { MINUTE, SECOND } from '../text';
import type { RolloutKind } from '../wire/rollout';
import type { Progress } from './progress';

/** A stretch in which a backend's pods or certificates were changing. */
export interface Episode {
  kind: RolloutKind;
  start: number;
  /** Absent while it runs. */
  end?: number;
  /** The owners whose revision changed. */
  owners: string[];
  /** It had begun before we looked. */
  late: boolean;
  /** Why it ended before it was done. */
  cut?: 'overtaken' | 'unobserved' | 'stuck';
  /** Why whoever followed it stopped before it was done. */
  unfinished?: string;
}

/** Twice kube-proxy's shortest period between two syncs, so that the last pod's leaving has taken effect. */
export const QUIET_MS = 2 * SECOND;
/** The pods are all in place and calls still fail: the rollout is over, and this is how it left things. */
export const GIVE_UP_MS = 2 * MINUTE;
/** No pod has come or gone for as long as Kubernetes gives a Deployment to make progress. */
export const STUCK_MS = 10 * MINUTE;
/** A workload this young when its webhook is registered is being installed with it. */
const INSTALL_MS = 10 * MINUTE;

export function episodeId(history: BackendHistory, episode: Episode): string {
  return `${history.id}@${episode.start}`;
}

/** Each change in a backend's progress, and each time that a pod came or went. */
function stepsOf(history: BackendHistory): { at: number; progress: Progress | null; podsMoved: boolean }[] {
  const { progress } = history.derived();
  const moves = new Set(
    [...history.facts.tables.pod.values()].flatMap(({ entries }) =>
      entries.filter(({ value }, index) => !value || !entries[index - 1]?.value).map(({ at }) => at),
    ),
  );
  const times = new Set([...progress.entries.map(({ at }) => at), ...[...moves].filter((at) => progress.at(at))]);
  return [...times]
    .sort((a, b) => a - b)
    .map((at) => ({ at, progress: progress.at(at) ?? null, podsMoved: moves.has(at) }));
}

/** A backend's episodes as they stood at `now`, oldest first. */
export function episodesOf(history: BackendHistory, now: number): Episode[] {
  const episodes: Episode[] = [];
  const revisionsSeen = new Map<string, string[]>();
  let before: Progress | null | undefined;
  let open: Episode | undefined;
  let endsAt = Infinity;
  let movedAt = -Infinity;
  const close = (end: number, cut?: Episode['cut']): void => {
    if (open) Object.assign(open, { end, cut });
    open = undefined;
  };

  for (const { at, progress, podsMoved } of stepsOf(history)) {
    if (at > now) break;
    if (endsAt <= at) close(endsAt, before?.steady ? undefined : 'stuck');
    if (!progress) {
      // Removing the last target ends the backend, which is not the same as losing sight of it.
      close(at, history.facts.tables.target.at(at).size > 0 ? 'unobserved' : undefined);
      before = null;
      continue;
    }
    const owners = Object.keys(progress.revisions).sort();
    const changed = owners.filter((owner) => revisionsSeen.get(owner)?.at(-1) !== progress.revisions[owner]);
    const settled = progress.steady && !progress.failing;
    let begun: Episode | undefined;
    if (before === undefined) begun = firstSighting(history, at, progress, owners);
    else if (changed.length > 0) {
      const kind = kindOfChange(history, at, changed, progress, before, revisionsSeen);
      const joins = open && open.owners.length > 0 && !changed.some((owner) => open?.owners.includes(owner));
      if (joins) open?.owners.push(...changed);
      // Pods and workloads come by separate watches, so a rollout's first pod may be seen just before its cause.
      else if (open?.kind === 'churn' && !open.late && at - open.start < SECOND)
        Object.assign(open, { kind, owners: changed });
      else begun = { kind, start: at, owners: changed, late: before === null };
    } else if (!open && !progress.steady) begun = { kind: 'churn', start: at, owners: [], late: before === null };
    else if (!open && progress.rotatedAt === at) begun = { kind: 'certificate', start: at, owners: [], late: false };

    if (begun) {
      close(at, before?.steady && !before.failing ? undefined : 'overtaken');
      open = begun;
      episodes.push(begun);
    }
    for (const owner of changed) {
      revisionsSeen.set(owner, [...(revisionsSeen.get(owner) ?? []), progress.revisions[owner] ?? '']);
    }
    if (podsMoved || begun || before?.steady) movedAt = at;
    endsAt = progress.steady ? at + (settled ? QUIET_MS : GIVE_UP_MS) : movedAt + STUCK_MS;
    before = progress;
  }
  if (endsAt <= now) close(endsAt, before?.steady ? undefined : 'stuck');
  return episodes;
}

function firstSighting(history: BackendHistory, at: number, progress: Progress, owners: string[]): Episode | undefined {
  const { workload, pod } = history.facts.tables;
  const workloads = [...workload.at(at).values()];
  const pods = [...pod.at(at).values()];
  const bornAt = Math.min(...(workloads.length > 0 ? workloads : pods).map(({ createdAt }) => createdAt));
  const oneRevision = new Set(pods.map(({ revision }) => revision)).size <= owners.length;
  // Kubernetes cuts its times to whole seconds, so a birth may lie up to a second after its date.
  const watching = history.observer.entryAt(Math.min(at, bornAt + SECOND));
  const bornInSight = watching?.value?.state === 'live' && bornAt + SECOND > history.floor;
  const neverReady = pods.every(({ reached, terminating }) => reached.ready === undefined && !terminating);
  if (
    Number.isFinite(bornAt) &&
    at - bornAt < INSTALL_MS &&
    oneRevision &&
    (bornInSight || (neverReady && !progress.steady))
  ) {
    return {
      kind: 'install',
      start: bornInSight ? Math.min(at, Math.max(bornAt, watching.at)) : at,
      owners,
      late: false,
    };
  }
  if (progress.steady) return undefined;
  return oneRevision
    ? { kind: 'churn', start: at, owners: [], late: true }
    : { kind: 'upgrade', start: at, owners, late: true };
}

function kindOfChange(
  history: BackendHistory,
  at: number,
  changed: string[],
  progress: Progress,
  before: Progress | null,
  revisionsSeen: Map<string, string[]>,
): RolloutKind {
  if (before ? Object.keys(before.revisions).length === 0 : revisionsSeen.size === 0) {
    // The last pod of an owner that we know only by its pods may go before the next one comes.
    const returning = changed.some((owner) => revisionsSeen.has(owner) && !history.facts.tables.workload.has(owner));
    if (!returning) return 'install';
  }
  const [owner = ''] = changed;
  if (revisionsSeen.get(owner)?.includes(progress.revisions[owner] ?? '')) return 'rollback';
  const series = history.facts.tables.workload.get(owner);
  const [old, current] = [series?.at(at - 1), series?.at(at)];
  return old && current?.restartedAt && old.restartedAt !== current.restartedAt ? 'restart' : 'upgrade';
}
