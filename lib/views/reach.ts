import { groupBy } from '../collections';
import { casualtiesOf, stuckOn } from '../match/casualties';
import { namesIn, selectNamespaces } from '../match/namespaces';
import { interceptionsOf } from '../match/reach';
import type { ClusterState } from '../model/facts';
import { formatSelector } from '../model/selector';
import { type Admission, backendId } from '../model/target';
import { impactOf } from '../rules/consequence';
import { iso, sentence } from '../text';
import type { ReachView } from '../wire/reach';
import type { ViewQuery } from '../wire/views';
import { type Moment, NotFound } from './moment';

const SHOWN = 50;

export function firstFew<Item>(items: Item[]): { total: number; first: Item[] } {
  return { total: items.length, first: items.slice(0, SHOWN) };
}

function accountOf(admission: Admission, cluster: ClusterState): ReachView['admission'] {
  const intercepted = interceptionsOf(admission, cluster);
  const served = intercepted.filter((each) => each.served);
  const selection = selectNamespaces(cluster, admission.namespaceSelector);
  const namespaces = {
    selector: formatSelector(admission.namespaceSelector),
    taken: { total: selection.count, first: namesIn(selection, 'taken', SHOWN) },
    spared: { total: selection.names.length - selection.count, first: namesIn(selection, 'spared', SHOWN) },
  };
  return {
    requests: [...groupBy(served, ({ doing }) => doing)].map(([doing, each]) => ({
      doing,
      what: [
        ...new Set(each.map(({ what, withSubresources }) => (withSubresources ? `${what} (subresources too)` : what))),
      ],
    })),
    unserved: [...new Set(intercepted.filter((each) => !each.served).map(({ what }) => what))],
    clusterScoped: served.some(({ scope }) => scope === 'cluster' || scope === 'both'),
    namespaces: intercepted.some(({ scope }) => scope !== 'cluster') ? namespaces : undefined,
    objectSelector: formatSelector(admission.objectSelector),
    conditions: admission.matchConditions,
  };
}

export function reachView({ scene, meta }: Moment, query: ViewQuery<'reach'>): ReachView {
  const { cluster } = scene;
  const target = scene.allTargets.find(({ id }) => id === query.target);
  if (!target) throw new NotFound(`There is no target ${query.target}.`);
  const blind = meta.denied.some(({ resource, namespace }) => resource === 'events' && !namespace);
  const casualties = casualtiesOf(target, cluster)
    .toSorted((a, b) => b.reportedAt - a.reportedAt)
    .map(({ webhook: _, reportedAt, ...casualty }) => ({ ...casualty, reportedAt: iso(reportedAt) }));
  const also = target.api ? ', and no namespace can finish terminating' : '';
  return {
    meta,
    target: target.id,
    summary: sentence(
      target.dormant ? `nothing: ${target.dormant}` : `while it fails, ${impactOf(target, cluster, false)}${also}`,
    ),
    admission: target.admission && accountOf(target.admission, cluster),
    share: scene.backend(backendId(target.address))?.state.calls.get(target.id)?.share,
    casualties: blind ? undefined : firstFew(casualties),
    stuck: firstFew(stuckOn(target, cluster).map(({ name }) => name)),
  };
}
