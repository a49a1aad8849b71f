import { z } from 'zod';
import { groupBy, maxBy, sum } from '@/lib/collections';
import { lengthOf } from '@/lib/fold/series';
import { isFailing } from '@/lib/model/finding';
import { duration, HOUR, list, MINUTE, SECOND, utc } from '@/lib/text';
import { render } from '@/lib/views';
import { hidesTargets } from '@/lib/views/moment';
import type { Source } from '@/lib/views/source';
import type { TargetReport, TargetsView } from '@/lib/wire/health';
import type { Disruption, Rollout } from '@/lib/wire/rollout';

/** Covers a restart between something's happening and its being told. */
const LOOK_BACK_MS = 10 * MINUTE;
/** A rollout is told of when it ends, with its figures, unless it drags on. */
const STUCK_AFTER_MS = 2 * MINUTE;
/** Every target is unknown for a moment after Hookline starts. */
const LOST_AFTER_MS = MINUTE;
/** A round before sight was lost, and the first sync after it came back. */
const RESUMES_WITHIN_MS = 15 * SECOND;

/** What has been told. Late observations move an edge, so two reports are of one event if they overlap in time. */
export const Told = z.object({
  /** When notifications were turned on. What ended earlier is no news. */
  since: z.number(),
  /** By target. `until` is the last moment at which it was known to fail. */
  outages: z.record(
    z.string(),
    z.object({
      backend: z.string(),
      start: z.number(),
      until: z.number(),
      open: z.boolean(),
      unknownSince: z.number().optional(),
    }),
  ),
  /** By backend: up to when its rollouts have been told. */
  rollouts: z.record(z.string(), z.number()),
});
export type Told = z.infer<typeof Told>;

export interface Item {
  text: string;
  /** A page of the dashboard. */
  path: string;
}

const backendPath = (id: string): string => `/backend?${new URLSearchParams({ id })}`;
const endOf = ({ end }: Disruption | Rollout, now: number): number => (end === null ? now : Date.parse(end));

function startedOutages(outages: Disruption[], told: Told, now: number): Disruption[] {
  return outages.filter((outage) => {
    const [start, until] = [Date.parse(outage.start), endOf(outage, now)];
    const known = told.outages[outage.target];
    if (known && (known.open || start < known.until)) {
      known.until = Math.max(known.until, until);
      return false;
    }
    told.outages[outage.target] = { backend: outage.backend, start, until, open: true };
    return true;
  });
}

function startItems(started: Disruption[], reports: Map<string, TargetReport>): Item[] {
  return [...groupBy(started, ({ backend }) => backend)].flatMap(([backend, outages]) => {
    const first = maxBy(outages, ({ status }) => Number(status === 'down'));
    if (!first) return [];
    const finding = reports.get(first.target)?.findings.find(({ code }) => code === first.code);
    const cause = finding ? `${finding.summary} ${finding.consequence}` : `${first.code}: ${first.detail}`;
    const what = `${list(outages.map(({ target }) => target))} ${first.status} since ${utc(Date.parse(first.start))}`;
    return { text: `Outage: ${what}. ${cause}`, path: backendPath(backend) };
  });
}

/** An outage is over when its target is seen to serve, never because Hookline has lost sight of it. */
function endItems(told: Told, { meta }: TargetsView, reports: Map<string, TargetReport>, now: number): Item[] {
  const ended = Object.entries(told.outages).flatMap(([target, outage]) => {
    const status = reports.get(target)?.status ?? (hidesTargets(meta.denied) ? 'unknown' : 'removed');
    outage.unknownSince = status === 'unknown' ? (outage.unknownSince ?? now) : undefined;
    if (!outage.open || (status !== 'removed' && isFailing(status))) return [];
    if (outage.unknownSince !== undefined && now - outage.unknownSince < LOST_AFTER_MS) return [];
    outage.open = false;
    return { ...outage, target, status };
  });
  return [...groupBy(ended, ({ backend, status }) => `${status} ${backend}`).values()].flatMap((group) => {
    const longest = maxBy(group, ({ start, until }) => until - start);
    if (!longest) return [];
    const [targets, lasted] = [list(group.map(({ target }) => target)), duration(longest.until - longest.start)];
    const text =
      longest.status === 'unknown'
        ? `Unknown: Hookline can no longer see ${targets}, after an outage of ${lasted} that may not be over.`
        : `Outage over: ${targets} ${longest.status === 'serving' ? 'serving again' : `now ${longest.status}`}, after ${lasted}.`;
    return { text, path: backendPath(longest.backend) };
  });
}

/** A rollout is cut in two where Hookline restarts or loses the API server. The second part is not a new one. */
function resumes(source: Source, backend: string, toldUntil: number, start: number): boolean {
  const sight = source.fold(toldUntil, start, backend).observer.between(toldUntil, start);
  const seenMs = sum(sight, (stretch) => (stretch.value.state === 'live' ? lengthOf(stretch) : 0));
  return seenMs < Math.min(RESUMES_WITHIN_MS, start - toldUntil);
}

function rolloutItems(source: Source, rollouts: Rollout[], told: Told, now: number): Item[] {
  return rollouts.flatMap((rollout) => {
    const { id, backend, name, namespace, kind, sentence, end, verdict } = rollout;
    const start = Date.parse(rollout.start);
    if (verdict !== 'disturbed') return [];
    const known = told.rollouts[backend];
    const isNew = known === undefined || (start >= known && !resumes(source, backend, known, start));
    if (isNew && end === null && now - start < STUCK_AFTER_MS) return [];
    told.rollouts[backend] = Math.max(known ?? 0, endOf(rollout, now), start + 1);
    const text = `Rollout of ${namespace ? `${namespace}/` : ''}${name} (${kind}). ${sentence}`;
    return isNew ? { text, path: `/rollout?${new URLSearchParams({ id })}` } : [];
  });
}

/** What has happened that `told` does not hold yet, oldest first. It brings `told` up to date. */
export function news(source: Source, told: Told): Item[] {
  if (render(source, 'meta', {}).meta.freshness.state !== 'live') return [];
  const now = source.now();
  const range = { from: Math.max(told.since, now - LOOK_BACK_MS), to: now, now };
  const outages = source.disruptions(range).filter(({ kind }) => kind === 'outage');
  const rollouts = source.rollouts(range);

  const started = startedOutages(outages.reverse(), told, now);
  const items: Item[] = [];
  if (Object.values(told.outages).some(({ open }) => open)) {
    const view = render(source, 'targets', {});
    const reports = new Map(view.targets.map((report) => [report.id, report]));
    items.push(...startItems(started, reports), ...endItems(told, view, reports, now));
  }
  items.push(...rolloutItems(source, rollouts.reverse(), told, now));

  for (const [id, { open, until }] of Object.entries(told.outages))
    if (!open && until < range.from) delete told.outages[id];
  for (const [id, until] of Object.entries(told.rollouts)) if (until < now - HOUR) delete told.rollouts[id];
  return items;
}
