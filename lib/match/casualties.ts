import { groupBy } from '../collections';
import { memo } from '../memo';
import type { Casualty, ClusterState } from '../model/facts';
import type { Target } from '../model/target';
import { selectNamespaces } from './namespaces';

const byWebhook = memo((casualties: ClusterState['casualty']) =>
  groupBy(casualties.values(), ({ webhook }) => webhook),
);

/** The workloads that this webhook has stopped. Their events give its name alone, which others may share. */
export function casualtiesOf({ name, admission }: Target, cluster: ClusterState): Casualty[] {
  if (!admission) return [];
  return (byWebhook(cluster.casualty).get(name) ?? []).filter(({ namespace }) =>
    selectNamespaces(cluster, admission.namespaceSelector).mayTake(namespace),
  );
}

export interface Stuck {
  name: string;
  /** The namespace controller's words. */
  reason: string;
}

const allStuck = memo((namespaces: ClusterState['namespace']) =>
  [...namespaces].flatMap(([name, { terminating, stuck }]) => (terminating && stuck ? [{ name, reason: stuck }] : [])),
);

/** The wordings are those of client-go's discovery, apiextensions' webhook_converter.go and the admission dispatchers. */
function blames(reason: string, { name, api, conversion }: Target): boolean {
  if (api) return reason.includes(` ${api.group}/${api.version}: `);
  if (!conversion) return reason.includes(`webhook "${name}"`);
  return [...reason.matchAll(/conversion webhook for ([^/\s]+)\/\S+, Kind=(\w+)/g)].some(
    ([, group, kind]) => group === conversion.group && [conversion.kind, `${conversion.kind}List`].includes(kind ?? ''),
  );
}

/** The terminating namespaces whose controller blames this target. */
export function stuckOn(target: Target, cluster: ClusterState): Stuck[] {
  const { admission } = target;
  return allStuck(cluster.namespace).filter(
    ({ name, reason }) =>
      blames(reason, target) && (!admission || selectNamespaces(cluster, admission.namespaceSelector).mayTake(name)),
  );
}
