import { detailOf } from '../health/answer';
import { disruptionsOf } from '../health/disruptions';
import { compareStatus, isFailing, worstStatus } from '../model/finding';
import { NO_ENDPOINT, probeKey } from '../model/probe';
import type { BackendReport, TargetReport } from '../rules/scene';
import { count, SECOND } from '../text';
import { lanesBetween } from '../timeline/lanes';
import { markersOf } from '../timeline/markers';
import { statusSpans } from '../timeline/timeline';
import type { Headline } from '../wire/common';
import type { DiscoveryView } from '../wire/health';
import type { Disruption } from '../wire/rollout';
import { failureSentence, unlessFresh } from './headline';
import { LOOK_BACK_MS, type Moment } from './moment';
import { visibleBackends } from './overview';
import { newestFirst } from './source';
import { targetReport } from './summaries';

type Row = DiscoveryView['aggregated'][number];

const MOST_DISRUPTIONS = 20;
const MOST_NEARBY = 6;
const NEARBY_MS = 30 * SECOND;
const POD_CHANGES: Record<string, string> = {
  terminating: 'began to terminate',
  restart: 'restarted',
  ready: 'became Ready',
  gone: 'was gone',
};

export function discoveryView(moment: Moment): DiscoveryView {
  const apis = visibleBackends(moment)
    .flatMap((backend) =>
      [...backend.judgements.values()].some(({ target }) => target.api)
        ? backend.targets.filter(({ target }) => target.api).map((report) => ({ backend, report }))
        : [],
    )
    .sort((a, b) => compareStatus(a.report.health.status, b.report.health.status));
  const aggregated = apis.map(({ backend, report }) => rowOf(moment, backend, report));
  const remote = new Set(aggregated.map(({ groupVersion }) => groupVersion));
  const [worst] = apis;
  const headline =
    worst && isFailing(worst.report.health.status)
      ? { status: worst.report.health.status, text: failureSentence(worst.backend, worst.report) }
      : calmHeadline(moment, aggregated);
  return {
    meta: moment.meta,
    headline: unlessFresh(moment, headline),
    aggregated,
    local: [...moment.scene.cluster.api.keys()]
      .filter((key) => !remote.has(key) && !hidesApis(moment))
      .map((key) => key.replace(/^\//, '')),
  };
}

function rowOf(moment: Moment, backend: BackendReport, report: TargetReport): Row {
  const { at, scene } = moment;
  const { id, api } = report.target;
  const groupVersion = `${api?.group}/${api?.version}`;
  const listed = scene.cluster.api.get(groupVersion);
  const probe = backend.state.probe.get(probeKey('discovery', NO_ENDPOINT, id));
  const disruptions = disruptionsOf(backend.history, at - LOOK_BACK_MS, at, at).filter(({ target }) => target === id);
  return {
    groupVersion,
    target: targetReport(moment, backend, report),
    condition: api?.available,
    freshness: listed ? (listed.stale ? 'stale' : 'current') : 'unknown',
    probe: probe ? (probe.outcome === 'ok' ? 'Answered' : detailOf(probe)) : 'Not answered yet',
    strip: statusSpans(backend.history, at - LOOK_BACK_MS, at, id),
    disruptions: newestFirst(disruptions, MOST_DISRUPTIONS).map((disruption) => ({
      ...disruption,
      nearby: nearby(moment, backend, disruption),
    })),
  };
}

function nearby(
  { fold, at }: Moment,
  { history }: BackendReport,
  disruption: Disruption,
): Row['disruptions'][number]['nearby'] {
  const start = Date.parse(disruption.start);
  const [from, to] = [start - NEARBY_MS, Math.min(at, start + NEARBY_MS)];
  const pods = lanesBetween(history, history.derived(), { from, to, now: at }).flatMap(({ name, milestones }) =>
    milestones.flatMap((milestone) =>
      POD_CHANGES[milestone.kind] ? [{ at: milestone.at, text: `${name} ${POD_CHANGES[milestone.kind]}` }] : [],
    ),
  );
  const distance = (change: { at: string }): number => Math.abs(Date.parse(change.at) - start);
  const markers = markersOf(fold, history, from, to).map((marker) => ({ at: marker.at, text: marker.text }));
  const closest = [...markers, ...pods].sort((a, b) => distance(a) - distance(b)).slice(0, MOST_NEARBY);
  return closest.sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
}

function hidesApis({ meta }: Moment): boolean {
  return meta.denied.some(({ resource }) => resource === 'apiservices');
}

function calmHeadline(moment: Moment, rows: Row[]): Headline {
  if (hidesApis(moment)) return { status: 'unknown', text: 'Hookline may not list APIServices.' };
  const status = worstStatus(rows.map(({ target }) => target.status));
  if (rows.length === 0) return { status, text: 'The API server serves every API itself.' };
  const unknown = rows.filter(({ target }) => target.status === 'unknown').length;
  if (unknown > 0)
    return { status, text: `Hookline cannot tell about ${unknown} of ${count(rows.length, 'aggregated API')}.` };
  const kinds = rows.flatMap(({ disruptions }) => disruptions.map(({ kind }) => kind));
  const outages = kinds.filter((kind) => kind === 'outage').length;
  const past =
    kinds.length > 0
      ? ` In the last hour: ${count(kinds.length - outages, 'blip')} and ${outages > 0 ? count(outages, 'outage') : 'no outage'}.`
      : '';
  const stale = rows.flatMap(({ target }) => target.findings).find(({ code }) => code === 'discovery-stale');
  return { status, text: `${stale?.summary ?? 'Every aggregated API answers.'}${past}` };
}
