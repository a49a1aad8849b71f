import { compareText } from '../collections';
import { compareStatus } from '../model/finding';
import type { BackendReport } from '../rules/scene';
import type { OverviewView, TargetsView } from '../wire/health';
import { harmOfWorst, overallHeadline } from './headline';
import type { Moment } from './moment';
import { backendSummary, severityRank, targetReport } from './summaries';

/** While Hookline was off there is no state to show, not even an old one. */
export function visibleBackends({ meta, scene }: Moment): BackendReport[] {
  const { state, since } = meta.freshness;
  return state === 'live' || (state === 'stale' && since) ? scene.backends() : [];
}

export function overviewView(moment: Moment): OverviewView {
  const backends = visibleBackends(moment);
  return {
    meta: moment.meta,
    headline: overallHeadline(moment, backends),
    backends: backends
      .toSorted((a, b) => harmOfWorst(b) - harmOfWorst(a))
      .map((backend) => backendSummary(moment, backend))
      .sort((a, b) => compareStatus(a.status, b.status) || severityRank(a.severity) - severityRank(b.severity)),
  };
}

export function targetsView(moment: Moment): TargetsView {
  const targets = visibleBackends(moment).flatMap((backend) =>
    backend.targets.map((report) => targetReport(moment, backend, report)),
  );
  return {
    meta: moment.meta,
    targets: targets.sort((a, b) => compareStatus(a.status, b.status) || compareText(a.id, b.id)),
  };
}
