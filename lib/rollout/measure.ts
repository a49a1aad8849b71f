import { sum } from '../collections';
import type { BackendHistory } from '../fold/backend-history';
import { WHOLE_BACKEND } from '../fold/derivation';
import { lengthOf, type Stretch } from '../fold/series';
import { DEPTHS, type Depth, PATH_PENDING } from '../health/answer';
import { DEPTH_WORDS, vantageOf } from '../health/evidence';
import { failedCalls, type Health } from '../health/judgement';
import { type Calls, SINGLE } from '../model/facts';
import { isFailing } from '../model/finding';
import { NO_ENDPOINT, probeKey } from '../model/probe';
import { ownerKey } from '../model/workload';
import { count, duration, SECOND } from '../text';
import { type Episode, QUIET_MS, STUCK_MS } from './episodes';
import { momentsOf } from './startup';
import { abruptStops } from './stops';

/** What happened to calls during an episode. */
export interface Measure {
  /** The range that is judged. */
  from: number;
  to: number;
  /** The timed failures of the backend's worst target. */
  failures: Stretch<Health>[];
  downMs: number;
  degradedMs: number;
  /** Failures that only the API server's counters show. */
  failedCalls: number;
  /** How long pods were Ready before the CRDs that they convert existed. */
  readyBeforeCrdsMs: number;
  /** It is a first install, and no pod has been Ready. */
  awaitsReady: boolean;
  /** Why the absence of failures would prove nothing. */
  doubt?: string;
  evidence: string;
}

/** No install can avoid the moments in which the endpoints, kube-proxy and the aggregator learn of its first pod. */
const ROUTING_MS = 2 * SECOND;
const ROUTING_CODES = ['no-ready-endpoints', 'service-unreachable', 'discovery-failing', 'sample-failing'];
/** Half of the shortest outage that a verdict promises not to miss. */
const UNSEEN_TOLERANCE_MS = 100;
const SLOWEST_TELLING_PACE_MS = SECOND;

export function measure(history: BackendHistory, episode: Episode, to: number): Measure {
  const firstReady = episode.kind === 'install' ? firstReadyAt(history, episode.start, to) : undefined;
  const from = episode.kind === 'install' ? judgedFrom(history, firstReady ?? to, to) : onsetOf(history, episode);
  const stretches = (history.derived().health.get(WHOLE_BACKEND)?.between(from, to) ?? []).filter(
    (each) => lengthOf(each) > 0,
  );
  const failures = stretches.filter(({ value }) => isFailing(value.status) && !value.counted);
  const timeIn = (status: string): number =>
    sum(failures, (each) => (each.value.status === status ? lengthOf(each) : 0));
  const readyBeforeCrdsMs = firstReady === undefined ? 0 : timeWithoutCrds(history, firstReady, to);
  // A read that began before the episode may hold failures from before it.
  const reads = [...history.facts.tables.calls.values()]
    .flatMap(({ entries }) => entries)
    .flatMap(({ at, value }) => (value && !value.sharedWith && at > from && at <= to ? [value] : []));
  const within = reads.filter(({ since }) => since >= from);
  const pace = slowestPace(history, from, to);
  // What began while Hookline was held up is dated from just after that.
  const missed = history.facts.tables.pace
    .get(SINGLE)
    ?.between(from - SECOND, to)
    .find(({ value }) => value.missed);

  // A path is checked once, so the wait for that answer is no blinder than all the time after it.
  const unknown = stretches.filter(
    ({ value, end }) => value.status === 'unknown' && (value.detail !== PATH_PENDING || end === to),
  );
  const doubts = [
    episode.unfinished,
    episode.cut === 'overtaken' && 'another rollout took over before it was done',
    episode.cut === 'stuck' && `it did not finish: no pod came or went for ${duration(STUCK_MS)}`,
    keepsOldPods(history, episode, to) && 'its strategy is OnDelete, and old pods remain',
    episode.late && 'Hookline began watching after it started',
    (episode.cut === 'unobserved' || to - from - sum(stretches, lengthOf) > UNSEEN_TOLERANCE_MS) &&
      'part of it was not observed',
    sum(unknown, lengthOf) > UNSEEN_TOLERANCE_MS &&
      `for ${duration(sum(unknown, lengthOf))} Hookline could not tell (${unknown[0]?.value.detail})`,
    !stretches.some(({ value }) => value.status === 'serving' || value.status === 'inactive') &&
      'no pod was seen to serve',
    missed && `Hookline itself was held up for ${duration(missed.value.intervalMs)}`,
    pace > SLOWEST_TELLING_PACE_MS && `each pod was probed only every ${duration(pace)}`,
    sum(reads, unexplained) > 0 && 'the API server counted failed calls at about its start',
    abruptStops(history, from, to).some(({ at }) => !sawRouting(history, at)) &&
      'pods stopped as they left the endpoints, and from here Hookline cannot see whether calls still went to them',
  ];
  return {
    from,
    to,
    failures,
    downMs: timeIn('down') + readyBeforeCrdsMs,
    degradedMs: timeIn('degraded'),
    failedCalls: sum(within, unexplained),
    readyBeforeCrdsMs,
    awaitsReady: episode.kind === 'install' && firstReady === undefined,
    doubt: doubts.find((doubt) => typeof doubt === 'string'),
    evidence: evidenceOf(
      history,
      stretches,
      pace,
      sum(within, ({ total }) => total),
    ),
  };
}

/** A probe can find a pod gone before the watch tells us that it was told to stop. */
function onsetOf(history: BackendHistory, { kind, start, late }: Episode): number {
  if (kind !== 'churn' || late) return start;
  const before =
    history
      .derived()
      .health.get(WHOLE_BACKEND)
      ?.between(start - QUIET_MS, start - 1) ?? [];
  if (!isFailing(before.at(-1)?.value.status)) return start;
  return before.findLast(({ value }) => !isFailing(value.status))?.end ?? start;
}

function keepsOldPods({ facts }: BackendHistory, { owners, start }: Episode, to: number): boolean {
  const { workload, pod } = facts.tables;
  const old = [...pod.at(start - 1)].filter(([key]) => pod.get(key)?.at(to));
  return owners.some((owner) => {
    const [before, after] = [start - 1, to].map((at) => workload.get(owner)?.at(at));
    const waits = after?.strategy.type === 'OnDelete' && before?.template !== after.template;
    return waits && old.some(([, each]) => ownerKey(each.owner) === owner);
  });
}

function unexplained(calls: Calls): number {
  return calls.explained ? 0 : failedCalls(calls);
}

function firstReadyAt(history: BackendHistory, from: number, to: number): number | undefined {
  const times = [...history.facts.tables.pod.keys()].flatMap((key) => momentsOf(history, key, to).ready?.at ?? []);
  const first = Math.min(...times.filter((at) => at >= from));
  return Number.isFinite(first) ? first : undefined;
}

/** An install is judged from its first Ready pod, or from when there was a webhook to call, if that was later. */
function judgedFrom(history: BackendHistory, firstReady: number, to: number): number {
  const stretches = history.derived().health.get(WHOLE_BACKEND)?.between(firstReady, to) ?? [];
  const start = stretches[0]?.start ?? to;
  let routed = start;
  for (const { start: at, end, value } of stretches) {
    if (at - start > ROUTING_MS) break;
    if (ROUTING_CODES.includes(value.code ?? '')) routed = end;
    else if (isFailing(value.status)) break;
  }
  return routed - start <= ROUTING_MS ? routed : start;
}

function timeWithoutCrds(history: BackendHistory, firstReady: number, to: number): number {
  const converters = [...history.facts.tables.target.values()].flatMap(({ entries: [first] }) =>
    first?.value?.conversion && first.at <= to && history.observer.at(first.at - 1)?.state === 'live' ? [first.at] : [],
  );
  // Reported times are cut to whole seconds, and a probe that waits for the CRD passes just after it.
  const earlyMs = Math.min(...converters) - firstReady;
  return Number.isFinite(earlyMs) && earlyMs > SECOND ? earlyMs : 0;
}

/** The pace matters at the moments when pods change. While nothing does, probing slows by design. */
function slowestPace(history: BackendHistory, from: number, to: number): number {
  const pace = history.facts.tables.pace.get(SINGLE);
  let slowest = pace?.at(from)?.intervalMs ?? 0;
  for (const { entries } of history.derived().lanes.values()) {
    for (const { at } of entries) if (at > from && at <= to) slowest = Math.max(slowest, pace?.at(at)?.intervalMs ?? 0);
  }
  return slowest;
}

/** Whether some probe went through the Service's address, and so through kube-proxy. */
export function sawRouting(history: BackendHistory, at: number): boolean {
  const { probe, target, sight } = history.facts.tables;
  const keys = [...target.keys()].flatMap((id) => [
    probeKey('sample', NO_ENDPOINT, id),
    probeKey('discovery', NO_ENDPOINT, id),
  ]);
  const answered = (key: string): boolean =>
    probe.get(key)?.entries.some((entry) => entry.at <= at && entry.value?.outcome === 'ok') ?? false;
  return sight.get(SINGLE)?.at(at)?.routing === 'endpoints' || [probeKey('route', NO_ENDPOINT), ...keys].some(answered);
}

function evidenceOf(history: BackendHistory, stretches: Stretch<Health>[], pace: number, calls: number): string {
  const at = stretches.at(-1)?.end;
  if (at === undefined) return 'Nothing has been probed.';
  const depths = new Set(stretches.map(({ value }) => value.depth));
  const depth: Depth | undefined = DEPTHS.find((each) => depths.has(each));
  const sight = history.facts.tables.sight.get(SINGLE)?.lastKnown(at);
  return [
    `Each pod was probed ${vantageOf(sight?.via)}${pace > 0 ? ` every ${duration(pace)}` : ''}${sawRouting(history, at) ? ", and so was the Service's address" : ''}.`,
    depth && `${DEPTH_WORDS[depth]}.`,
    calls > 0 && `The API server counted ${count(calls, 'real call')}.`,
    calls === 0 &&
      depth !== 'sample' &&
      depth !== 'discovery' &&
      "Calls on the API server's open connections were not seen.",
  ]
    .filter(Boolean)
    .join(' ');
}
