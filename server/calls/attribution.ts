import type { BackendHistory } from '@/lib/fold/backend-history';
import { failedCalls } from '@/lib/health/judgement';
import { isFailing } from '@/lib/model/finding';
import type { Target } from '@/lib/model/target';
import { SECOND } from '@/lib/text';
import type { Counts } from './counters';

/** A target that the API server may have called in a window, with each form that it had meanwhile. */
export interface Candidate {
  history: BackendHistory;
  target: Target;
  forms: Target[];
}

export interface Share {
  counts: Counts;
  explained: boolean;
  over?: true;
  /** The other targets to which these counts may belong. */
  sharedWith?: string[];
}

/** Calls go on failing after a mend for as long as kube-proxy takes to learn of it. */
const ROUTING_LAG_MS = 2 * SECOND;

/** Whether our probes saw it fail at a time that accounts for calls that ended after `since`. */
export function probesSawFailure({ history, target }: Omit<Candidate, 'forms'>, since: number, now: number): boolean {
  const from = since - ROUTING_LAG_MS;
  const stretches =
    history
      .derived()
      .health.get(target.id)
      ?.between(from - target.timeoutSeconds * SECOND, now) ?? [];
  // A call that hangs is counted only when it is given up.
  return stretches.some(({ end, value }) => {
    // A Service address that refused us before it ever answered was `unknown`, and the counters now bear it out.
    const failed = (isFailing(value.status) && !value.counted) || value.code === 'service-unreachable';
    return failed && (end >= from || value.waitMs);
  });
}

/** A new target's first calls can fail before any probe is out. If others passed, that is over. */
function startedBadly({ history, target }: Candidate, counts: Counts, since: number): boolean {
  const isNew = !history.facts.tables.target.get(target.id)?.at(since);
  return isNew && failedCalls(counts) > 0 && failedCalls(counts) < counts.total;
}

/** Divides the counts under one name among the targets that bear it. One is blamed only if no other can be at fault. */
export function attribute(counts: Counts, candidates: Candidate[], since: number, now: number): Map<Candidate, Share> {
  const failed = failedCalls(counts) > 0;
  const fails = (policy: string): Candidate[] =>
    candidates.filter(({ forms }) => forms.some(({ admission }) => admission?.failurePolicy === policy));
  const byPolicy = new Set([
    ...(counts.errors > 0 ? fails('Fail') : []),
    ...(counts.failOpens > 0 ? fails('Ignore') : []),
  ]);
  const able = counts.unavailable > 0 || byPolicy.size === 0 ? candidates : [...byPolicy];
  const seen = failed ? able.filter((candidate) => probesSawFailure(candidate, since, now)) : [];
  const suspects = seen.length > 0 ? seen : able;
  // Targets that make the very same call fail alike, so the first can stand for them.
  const calls = new Set(
    suspects.map(({ history, target }) => `${history.id} ${target.path} ${target.bundle.id} ${target.timeoutSeconds}`),
  );
  const owner = calls.size === 1 ? suspects[0] : undefined;
  return new Map(
    candidates.map((candidate) => [
      candidate,
      {
        counts: suspects.includes(candidate) ? counts : { ...counts, errors: 0, failOpens: 0, unavailable: 0 },
        explained: seen.includes(candidate),
        over: startedBadly(candidate, counts, since) || undefined,
        sharedWith:
          candidate === owner
            ? undefined
            : candidates.filter((other) => other !== candidate).map(({ target }) => target.id),
      },
    ]),
  );
}
