import { compareText } from '../collections';
import { servedChains } from '../health/chains';
import { DEPTH_WORDS, evidenceOf, viaOf } from '../health/evidence';
import { laneGroup, laneName, lanesOf } from '../health/lanes';
import { isFailing, rankFindings } from '../model/finding';
import { backendId, backendName, hostAndPort } from '../model/target';
import type { BackendReport, TargetReport } from '../rules/scene';
import { iso, MINUTE } from '../text';
import { timelineOf } from '../timeline/timeline';
import type { Headline } from '../wire/common';
import type { BackendView, EndpointRow } from '../wire/health';
import { Does, type TimelineView } from '../wire/timeline';
import type { ViewQuery } from '../wire/views';
import { chainOf } from './chain';
import { failureSentence, unlessFresh } from './headline';
import { type Moment, NotFound } from './moment';
import type { Source } from './source';
import { backendSummary, leadFinding, targetReport } from './summaries';

const RECENT_ROLLOUTS = 5;

export function backendView(moment: Moment, query: ViewQuery<'backend'>, source: Source): BackendView {
  const { scene, meta, at } = moment;
  if (meta.freshness.state === 'off') throw new NotFound('Nothing was observed at this time.');
  if (!query.id && !query.target) throw new NotFound('Name a backend with id, or one of its targets with target.');
  const asked = scene.allTargets.find(({ id }) => id === query.target);
  const backend = scene.backend(asked ? backendId(asked.address) : (query.id ?? ''));
  const selected = query.target ? backend?.targets.find(({ target }) => target === asked) : backend?.targets[0];
  if (!backend || !selected) {
    throw new NotFound(
      query.target ? `There is no target ${query.target}.` : `No target leads to the backend ${query.id ?? ''}.`,
    );
  }
  const shown = asked ? [selected] : backend.targets;
  return {
    meta,
    headline: unlessFresh(moment, headlineOf(backend, selected, shown)),
    backend: backendSummary(moment, backend),
    via: backend.state.endpoint.size > 0 ? viaOf(backend.state) : undefined,
    targets: backend.targets.map((report) => targetReport(moment, backend, report)),
    selected: selected.target.id,
    chain: chainOf(backend, selected),
    findings: rankFindings(shown.flatMap(({ findings }) => findings)),
    endpoints: endpointRows(backend, selected),
    rollouts: source.rollouts({ from: 0, to: at, now: at, backend: backend.id, limit: RECENT_ROLLOUTS }),
  };
}

function headlineOf(backend: BackendReport, selected: TargetReport, shown: TargetReport[]): Headline {
  const { target, health } = selected;
  const { status } = health;
  if (isFailing(status)) return { status, text: failureSentence(backend, selected) };
  const name = shown.length === 1 ? target.name : backendName(backend.address);
  const lead = leadFinding(shown)?.summary;
  const evidence = `${evidenceOf(target, health, backend.state)}.`;
  if (status === 'serving') return { status, text: `${name} is serving. ${lead ?? evidence}` };
  if (status === 'inactive') return { status, text: `${name} is never called: ${target.dormant}.` };
  return { status, text: lead ?? `Hookline cannot tell yet whether ${name} serves: ${health.detail}.` };
}

function endpointRows({ state }: BackendReport, selected: TargetReport): EndpointRow[] {
  const leaves = new Map(servedChains(state).map(({ key, chain }) => [key, chain[0]]));
  const rows = [...lanesOf(state, [selected])].map(([key, lane]): EndpointRow => {
    const [pod, endpoint, answer, leaf] = [
      state.pod.get(key),
      state.endpoint.get(key),
      selected.answers.get(key),
      leaves.get(key),
    ];
    const skipped = selected.target.bundle.state === 'skipped';
    const proof = answer?.state === 'serving' && (skipped ? 'Listens for TLS' : DEPTH_WORDS[answer.depth]);
    return {
      key,
      name: laneName(pod, endpoint),
      address: endpoint && hostAndPort(endpoint.host, endpoint.port),
      node: pod?.node,
      group: laneGroup(pod),
      says: lane.says,
      inRotation: lane.inRotation,
      does: lane.does ?? 'unknown',
      detail: proof || (pod?.problem?.reason ?? lane.detail ?? 'It has no address to probe'),
      restarts: pod?.restarts ?? 0,
      certificateExpires: leaf && iso(leaf.notAfter),
    };
  });
  const harmless = ({ does }: EndpointRow): number => Number(does !== Does.enum.failing);
  return rows.sort((a, b) => harmless(a) - harmless(b) || compareText(a.name, b.name));
}

export function timelineView({ meta, at }: Moment, query: ViewQuery<'timeline'>, source: Source): TimelineView {
  const to = query.to ?? at;
  const from = Math.max(0, Math.min(to, query.from ?? to - (query.lastMs ?? 5 * MINUTE)));
  const fold = source.fold(Math.min(from, at), Math.min(to, at), query.backend);
  const history = fold.backends.get(query.backend);
  const target = history?.facts.tables.target.has(query.target ?? '') ? query.target : undefined;
  const empty = {
    backend: query.backend,
    from: iso(from),
    to: iso(to),
    availability: [],
    counts: [],
    lanes: [],
    markers: [],
    calls: [],
  };
  return { meta, timeline: history ? timelineOf(fold, history, { from, to, now: at, target }) : empty };
}
