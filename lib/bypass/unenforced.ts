import type { Range } from '../changes/feed';
import { sum } from '../collections';
import type { BackendHistory } from '../fold/backend-history';
import { isDenial } from '../health/judgement';
import type { ClusterState } from '../model/facts';
import { isFailing } from '../model/finding';
import { iso, SECOND } from '../text';
import type { Unenforced } from '../wire/triage';
import { SKIP_CONDITION } from './admission';
import { createdCommand } from './created';

interface Gap {
  start: number;
  end: number;
  evidence: Unenforced['evidence'];
}

/** Gaps this close are one: a pod that fails half of the calls fails our probes by turns. */
const JOIN_MS = 5 * SECOND;

/** The stretches in which a backend's webhooks were skipped, newest first. */
export function unenforcedOf(
  history: BackendHistory,
  cluster: ClusterState,
  { from, to, target, limit }: Range,
): Unenforced[] {
  const { tables } = history.facts;
  const stretches = tables.target.sorted().flatMap(([id, series]) => {
    if ((target ?? id) !== id) return [];
    const reads = (tables.calls.get(id)?.entries ?? []).flatMap(({ at, value }) =>
      value?.failOpens && !value.sharedWith && at <= to ? [{ ...value, at }] : [],
    );
    const gaps: Gap[] = reads.flatMap(({ since, at, explained }) =>
      explained ? [] : [{ start: since, end: at, evidence: 'counters' }],
    );
    const derived = history.derived();
    for (const { start, end, value } of series.between(-Infinity, to)) {
      if (value.admission?.matchConditions.some(({ name }) => name === SKIP_CONDITION.name))
        gaps.push({ start, end, evidence: 'bypass' });
      if (value.admission?.failurePolicy !== 'Ignore') continue;
      for (const failure of derived.health.get(id)?.between(start, end) ?? []) {
        if (
          !isFailing(failure.value.status) ||
          failure.value.counted ||
          isDenial(failure.value) ||
          failure.start === failure.end
        )
          continue;
        gaps.push({
          start: failure.start - (derived.slackAt(failure.start) ?? 0),
          end: failure.end,
          evidence: 'probes',
        });
      }
    }
    const stillCounted = derived.health.get(id)?.at(to)?.code === 'failing-open';
    return joined(gaps)
      .map((gap, index, all) => (stillCounted && index === all.length - 1 ? { ...gap, end: to } : gap))
      .flatMap((gap) => {
        const form = series.lastKnown(gap.end);
        const failOpens = sum(reads, (read) => (read.at > gap.start && read.since < gap.end ? read.failOpens : 0));
        return form && gap.end >= from ? [{ ...gap, form, failOpens }] : [];
      });
  });
  return stretches
    .sort((a, b) => b.start - a.start)
    .slice(0, limit)
    .map(({ start, end, evidence, form, failOpens }) => ({
      target: form.id,
      start: iso(start),
      end: end === to ? null : iso(end),
      evidence,
      failOpens,
      command: createdCommand(cluster, form, start, end === to ? undefined : end),
    }));
}

function joined(gaps: Gap[]): Gap[] {
  const result: Gap[] = [];
  for (const gap of gaps.sort((a, b) => a.start - b.start)) {
    const last = result.at(-1);
    if (last && gap.start - last.end < JOIN_MS) last.end = Math.max(last.end, gap.end);
    else result.push({ ...gap });
  }
  return result;
}
