import { maxBy, sum } from '../collections';
import type { BackendHistory } from '../fold/backend-history';
import { WHOLE_BACKEND } from '../fold/derivation';
import type { Fold } from '../fold/fold';
import { lengthOf } from '../fold/series';
import { PENDING } from '../health/answer';
import { type Finding, isFailing, rankFindings } from '../model/finding';
import { backendName } from '../model/target';
import { ownerKey } from '../model/workload';
import type { Rollout, Verdict } from '../wire/rollout';
import { type Episode, episodesOf, GIVE_UP_MS, QUIET_MS } from './episodes';
import { measure } from './measure';
import { judgeEpisode } from './verdict';

/** A workload that a pipeline follows. */
export interface Subject {
  namespace: string;
  /** `Kind/name`. */
  owner: string;
}

export interface Span {
  start: number;
  end: number;
  /** The workload did not exist at the start. */
  installs: boolean;
  /** A rollout was under way at the start, and it is the one that is judged. */
  late: boolean;
  /** Why the watch ended before the rollout did. */
  unfinished?: string;
}

export interface WatchResult {
  verdict: Verdict;
  sentence: string;
  downMs: number;
  degradedMs: number;
  /** Whether those times are all the harm that there was, so that a limit can be held against them. */
  complete: boolean;
  findings: Finding[];
  /** One for each backend. */
  rollouts: Rollout[];
}

export function leadsTo(history: BackendHistory | undefined, { namespace, owner }: Subject): boolean {
  const address = history?.address;
  return address?.type === 'service' && address.namespace === namespace && !!history?.facts.tables.workload.has(owner);
}

export function backendsOf(fold: Fold, subject: Subject): BackendHistory[] {
  return [...fold.backends.values()].filter((history) => leadsTo(history, subject));
}

/** Whether the pods have been in place for a while, and serve or are past hoping for. */
export function isAtRest(history: BackendHistory, since: number, now: number): boolean {
  const { progress, health } = history.derived();
  const entry = progress.entryAt(now);
  if (!entry?.value?.steady) return false;
  const steadySince = progress.between(since, now).findLast(({ value }) => !value.steady)?.end ?? since;
  const undecided = entry.value.failing || health.get(WHOLE_BACKEND)?.at(now)?.code === PENDING;
  return undecided ? now - steadySince >= GIVE_UP_MS : now - Math.max(since, entry.at) >= QUIET_MS;
}

/** "webhook: 3 pods, 2 Ready, 1 serving, 1 terminating. Degraded: connection refused" */
export function describeStanding(history: BackendHistory, { owner }: Subject, now: number): string {
  const { lanes, health } = history.derived();
  const pods = [...history.facts.tables.pod.at(now)].filter(([, pod]) => ownerKey(pod.owner) === owner);
  const staying = pods.filter(([, { terminating }]) => !terminating);
  const states = staying.map(([key]) => lanes.get(key)?.at(now));
  const { status = 'unknown', code, detail } = health.get(WHOLE_BACKEND)?.at(now) ?? {};
  const problem = staying.find(([, pod]) => pod.problem)?.[1];
  const counts = [
    `${states.filter((lane) => lane?.says === 'ready').length} of ${staying.length} pods Ready`,
    `${states.filter((lane) => lane?.does === 'serving').length} serving`,
    pods.length > staying.length && `${pods.length - staying.length} terminating`,
    problem && `${problem.name} is in ${problem.problem?.reason}`,
  ].filter(Boolean);
  const name = history.address ? backendName(history.address) : history.id;
  const state = code === PENDING ? 'being probed' : `${status}${detail ? ` (${detail})` : ''}`;
  return `${name} is ${state}: ${counts.join(', ')}`;
}

/** The whole watch as one episode, cut to the time in which a target led to this backend. */
function episodeOf(history: BackendHistory, { owner }: Subject, span: Span): Episode | undefined {
  const { target, sight } = history.facts.tables;
  const called = [...target.values()].flatMap((series) => series.between(span.start, span.end));
  if (called.length === 0) return undefined;
  const end = Math.max(...called.map((stretch) => stretch.end));
  const isNew = called.every(({ start }) => start > span.start);
  const firstSight = Math.min(
    end,
    ...[...sight.values()].flatMap((series) => series.between(span.start, end)[0]?.start ?? []),
  );
  const own = episodesOf(history, end).findLast((each) => each.start >= span.start && each.owners.includes(owner));
  return {
    kind: span.installs ? 'install' : own && own.kind !== 'install' ? own.kind : 'upgrade',
    start: isNew && !span.installs ? firstSight : span.start,
    end,
    owners: [owner],
    late: span.late,
    unfinished: span.unfinished,
  };
}

/** The time that any of the ranges covers. */
function covered(ranges: { start: number; end: number }[]): number {
  let reached = -Infinity;
  return sum(
    ranges.toSorted((a, b) => a.start - b.start),
    ({ start, end }) => {
      const fresh = { start: Math.max(start, reached), end: Math.max(end, reached) };
      reached = fresh.end;
      return lengthOf(fresh);
    },
  );
}

const GRAVITY: Record<Verdict, number> = { clean: 0, unknown: 1, disturbed: 2 };

/** One verdict on every backend of a workload. Time in which several fail counts once. */
export function judgeWatch(fold: Fold, subject: Subject, span: Span): WatchResult {
  const judged = backendsOf(fold, subject).flatMap((history) => {
    const episode = episodeOf(history, subject, span);
    if (!episode) return [];
    const to = episode.end ?? span.end;
    const failingStill = isFailing(history.derived().health.get(WHOLE_BACKEND)?.at(span.end)?.status);
    return [
      { rollout: judgeEpisode(fold, history, episode, to), measured: measure(history, episode, to), failingStill },
    ];
  });
  const worst = maxBy(judged, ({ rollout }) => GRAVITY[rollout.verdict] + rollout.downMs + rollout.degradedMs)?.rollout;
  const failures = judged.flatMap(({ measured }) => measured.failures);
  const timedDownMs = covered(failures.filter(({ value }) => value.status === 'down'));
  const rollouts = [...new Set([...(worst ? [worst] : []), ...judged.map(({ rollout }) => rollout)])];
  return {
    verdict: worst?.verdict ?? 'unknown',
    sentence: worst?.sentence ?? `Unknown: ${span.unfinished ?? `no target leads to ${subject.owner}`}.`,
    downMs: timedDownMs + Math.max(0, ...judged.map(({ measured }) => measured.readyBeforeCrdsMs)),
    degradedMs: covered(failures) - timedDownMs,
    complete:
      judged.length > 0 &&
      judged.every(
        ({ measured, failingStill }) =>
          !measured.doubt && !failingStill && (measured.failedCalls === 0 || measured.failures.length > 0),
      ),
    findings: rankFindings(rollouts.flatMap(({ findings }) => findings)),
    rollouts,
  };
}
