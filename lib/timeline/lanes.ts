import { compareText } from '../collections';
import type { BackendHistory } from '../fold/backend-history';
import type { Derivation } from '../fold/derivation';
import { joinStretches } from '../fold/series';
import { laneGroup, laneName } from '../health/lanes';
import { firstServed, momentsOf, startupOf } from '../rollout/startup';
import { iso } from '../text';
import type { Lane, Says } from '../wire/timeline';

interface Range {
  from: number;
  to: number;
  now: number;
}

/** Each pod and bare address that existed in a range: revisions oldest first, and pods by age within each. */
export function lanesBetween(history: BackendHistory, derived: Derivation, range: Range): Lane[] {
  const born = (key: string): number => momentsOf(history, key, range.now).created?.at ?? 0;
  const lanes = [...derived.lanes.keys()]
    .map((key) => ({ lane: laneOf(history, derived, key, range), born: born(key) }))
    .filter(({ lane }) => lane.says.length > 0)
    .sort((a, b) => a.born - b.born || compareText(a.lane.key, b.lane.key))
    .map(({ lane }) => lane);
  const groups = [...new Set(lanes.map(({ group }) => group))];
  return lanes.sort((a, b) => groups.indexOf(a.group) - groups.indexOf(b.group));
}

function laneOf(history: BackendHistory, derived: Derivation, key: string, range: Range): Lane {
  const { from, to, now } = range;
  const pod = history.facts.tables.pod.get(key)?.lastKnown(to) ?? history.facts.tables.pod.get(key)?.lastKnown(now);
  const stretches = derived.lanes.get(key)?.between(from, to) ?? [];
  const says = joinStretches(stretches, (a, b) => a.says === b.says && a.inRotation === b.inRotation);
  const does = joinStretches(stretches, (a, b) => a.does === b.does && a.detail === b.detail);
  return {
    key,
    name: laneName(pod, history.facts.tables.endpoint.get(key)?.lastKnown(now)),
    group: laneGroup(pod),
    node: pod?.node,
    says: [
      ...reportedSpans(history, derived, key, range),
      ...says.map(({ start, end, value }) => ({
        start: iso(start),
        end: iso(end),
        says: value.says,
        inRotation: value.inRotation,
      })),
    ],
    does: does.flatMap(({ start, end, value: { does, code, detail } }) =>
      does ? [{ start: iso(start), end: iso(end), slackMs: derived.slackAt(start, key), does, code, detail }] : [],
    ),
    milestones: milestonesOf(history, derived, key, now)
      .filter(({ at }) => at >= from && at <= to)
      .sort((a, b) => a.at - b.at)
      .map((milestone) => ({ ...milestone, at: iso(milestone.at) })),
    startup: startupOf(history, derived, key, now),
  };
}

/** The time before we first saw a pod, filled in from its conditions. */
function reportedSpans(
  history: BackendHistory,
  derived: Derivation,
  key: string,
  { from, to, now }: Range,
): Lane['says'] {
  const firstSeen = derived.lanes.get(key)?.entries[0]?.at;
  if (firstSeen === undefined || firstSeen > now) return [];
  const moments = momentsOf(history, key, now);
  const stages: [Says, number | undefined][] = [
    ['pending', moments.created?.at],
    ['scheduled', moments.scheduled?.at],
    ['initialized', moments.initialized?.at],
    ['started', moments.started?.at],
    ['ready', moments.ready?.at],
  ];
  const spans: Lane['says'] = [];
  let end = Math.min(firstSeen, to);
  for (const [says, at] of stages.reverse()) {
    const start = Math.max(at ?? Infinity, from);
    if (start >= end) continue;
    spans.unshift({ start: iso(start), end: iso(end), says, inRotation: says === 'ready', reported: true });
    end = start;
  }
  return spans;
}

type Milestone = Omit<Lane['milestones'][number], 'at'> & { at: number };

function milestonesOf(history: BackendHistory, derived: Derivation, key: string, now: number): Milestone[] {
  const moments = momentsOf(history, key, now);
  const milestones = Object.entries(moments).map(
    ([kind, { at, reported }]): Milestone => ({ at, kind: kind as Milestone['kind'], reported: reported || undefined }),
  );
  const serving = firstServed(derived, key, now, moments.created?.reported === false);
  if (serving !== undefined) milestones.push({ at: serving, kind: 'serving' });
  for (const { at, before, after } of derived.lanes.get(key)?.changes(-Infinity, now) ?? []) {
    if (after.inRotation && !before.inRotation) milestones.push({ at, kind: 'inRotation' });
  }
  const pod = history.facts.tables.pod.get(key);
  for (const { at, before, after } of pod?.changes(-Infinity, now) ?? []) {
    if (after.terminating && !before.terminating) milestones.push({ at, kind: 'terminating' });
    if (after.restarts > before.restarts) milestones.push({ at, kind: 'restart' });
  }
  const last = pod?.entryAt(now);
  if (last?.value === null && derived.progress.at(last.at - 1) && derived.progress.at(last.at)) {
    milestones.push({ at: last.at, kind: 'gone' });
  }
  return milestones;
}
