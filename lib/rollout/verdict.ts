import type { BackendHistory } from '../fold/backend-history';
import type { Fold } from '../fold/fold';
import { type Finding, rankFindings } from '../model/finding';
import { backendName } from '../model/target';
import { ownerKey } from '../model/workload';
import { Scene } from '../rules/scene';
import { count, duration, iso } from '../text';
import type { Rollout, Verdict } from '../wire/rollout';
import { AWAITED, causesOf } from './causes';
import { type Episode, episodeId, episodesOf } from './episodes';
import { type Measure, measure } from './measure';

/** Findings that explain why a rollout does not finish. */
const HOLD_UPS = ['serving-not-ready', 'startup-budget'];
/** Advice, until a pod that was Ready too soon has shown the harm. */
const WEAK_READINESS = ['no-readiness-probe', 'shallow-readiness-probe'];

export function judgeEpisode(fold: Fold, history: BackendHistory, episode: Episode, now: number): Rollout {
  const to = episode.end ?? now;
  const measured = measure(history, episode, to);
  const disturbed = measured.downMs + measured.degradedMs + measured.failedCalls > 0;
  const done = episode.end !== undefined;
  const verdict: Verdict = disturbed ? 'disturbed' : done && !measured.doubt ? 'clean' : 'unknown';

  // Just before the end, since the end may be the moment at which the backend or our sight of it went.
  const backend = new Scene(fold, done ? Math.max(episode.start, to - 1) : to).backend(history.id);
  const causes = backend ? causesOf(fold, backend, episode, measured) : [];
  const readyTooSoon = causes.some(({ code }) => code in AWAITED);
  const standing = (backend?.targets ?? [])
    .flatMap(({ findings }) => findings)
    .map(
      (each): Finding => (readyTooSoon && WEAK_READINESS.includes(each.code) ? { ...each, severity: 'warning' } : each),
    );
  const told = new Set(causes.map(({ code }) => code));
  const findings = [
    ...causes,
    ...rankFindings(standing.filter(({ code, severity }) => !told.has(code) && (disturbed || severity !== 'critical'))),
  ];

  const owners =
    episode.owners.length > 0
      ? episode.owners
      : [...(backend?.state.pod.values() ?? [])].map((pod) => ownerKey(pod.owner));
  return {
    id: episodeId(history, episode),
    backend: history.id,
    name: history.address ? backendName(history.address) : history.id,
    namespace: history.address?.type === 'service' ? history.address.namespace : undefined,
    workloads: [...new Set(owners)],
    kind: episode.kind,
    start: iso(episode.start),
    end: done ? iso(to) : null,
    overtaken: episode.cut === 'overtaken',
    unfinished: episode.cut !== undefined,
    verdict,
    sentence: sentenceOf(verdict, done, measured, findings),
    downMs: measured.downMs,
    degradedMs: measured.degradedMs,
    evidence: measured.evidence,
    findings,
  };
}

function sentenceOf(verdict: Verdict, done: boolean, measured: Measure, findings: Finding[]): string {
  const { downMs, degradedMs, failedCalls, doubt } = measured;
  if (verdict === 'clean') return 'Clean: every pod in rotation served throughout.';
  if (verdict === 'unknown') {
    const holdUp = findings.find(({ code }) => HOLD_UPS.includes(code));
    if (done) return `Unknown: no failure was seen, but ${doubt}.${holdUp ? ` ${holdUp.summary}` : ''}`;
    const standing = measured.awaitsReady ? 'no pod has been Ready yet' : 'no failure seen so far';
    return holdUp ? `Held up: ${standing}. ${holdUp.summary}` : `Running: ${standing}.`;
  }
  const harms = [
    downMs > 0 && `nothing served for ${duration(downMs)}`,
    degradedMs > 0 && `only some calls could pass for ${duration(degradedMs)}`,
    downMs + degradedMs === 0 && `the API server counted ${count(failedCalls, 'failed call')}`,
  ].filter(Boolean);
  const cause = findings.find(({ severity }) => severity !== 'advice');
  return `Disturbed: ${harms.join(', and ')}${done ? '' : ' so far'}.${cause ? ` ${cause.summary}` : ''}`;
}

/** A backend's rollouts that touch a range, as they stood at `now`, oldest first. */
export function rolloutsOf(
  fold: Fold,
  history: BackendHistory,
  range: { from: number; to: number; now: number; limit?: number },
): Rollout[] {
  return episodesOf(history, range.now)
    .filter(({ start, end }) => start <= range.to && (end ?? range.now) >= range.from)
    .slice(-(range.limit ?? Infinity))
    .map((episode) => judgeEpisode(fold, history, episode, range.now));
}
