import type { ClusterState } from '../model/facts';
import type { Target } from '../model/target';
import { list } from '../text';

/** What a failure of this target does to users, as a clause. `partly` is for one that fails only some calls. */
export function impactOf(target: Target, _cluster: ClusterState, partly: boolean): string {
  const verb = partly ? 'partly ' : '';
  if (target.api) return `the API ${target.api.group}/${target.api.version} is ${verb}unavailable`;
  if (target.conversion) return `reading and writing ${target.configuration} across versions is ${verb}blocked`;
  const resources = list(target.admission?.rules.flatMap((rule) => rule.resources) ?? []);
  return target.admission?.failurePolicy === 'Ignore'
    ? `requests for ${resources} ${partly ? 'may ' : ''}pass unchecked`
    : `requests for ${resources} are ${verb}blocked`;
}
