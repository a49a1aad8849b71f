import { namesIn, selectNamespaces } from '@/lib/match/namespaces';
import { Operation, type Resource } from '@/lib/match/request';
import { kindOf, servedNamed } from '@/lib/match/resources';
import { covers, takesSomeVersion } from '@/lib/match/rules';
import type { ClusterState } from '@/lib/model/facts';
import type { Target } from '@/lib/model/target';
import type { ReviewSubject } from '@/server/probes/review';

/** Under a wildcard, the kinds whose minimal object is least likely to upset a handler. */
const PREFERRED = ['configmaps', 'pods'];

/** A request that the target's rules match, or undefined if the cluster serves no such resource. */
export function reviewSubjectOf(
  target: Target,
  cluster: Pick<ClusterState, 'api' | 'namespace'>,
): ReviewSubject | undefined {
  const { admission, conversion, reviewVersions } = target;
  if (conversion) {
    const version =
      conversion.servedVersions.find((each) => each !== conversion.storageVersion) ?? conversion.storageVersion;
    return { type: 'conversion', reviewVersions, desiredApiVersion: `${conversion.group}/${version}` };
  }
  if (!admission) return undefined;
  const type = target.kind === 'mutating' ? 'mutating' : 'validating';
  const [namespace = 'default'] = namesIn(selectNamespaces(cluster, admission.namespaceSelector), 'taken', 1);

  const candidates = admission.rules.flatMap((rule) => {
    const operation = Operation.options.find((each) => covers(rule.operations, each));
    if (!operation) return [];
    return rule.resources.flatMap((pattern) => {
      const [name = '', part = '*'] = pattern.split('/');
      const subresource = part === '*' ? undefined : part;
      return servedNamed(cluster.api, name).flatMap(({ group, version, name: resource, namespaced }) => {
        const request = {
          operation,
          group,
          version,
          resource,
          subresource,
          namespace: namespaced ? namespace : undefined,
        };
        return covers(rule.apiVersions, version) && takesSomeVersion(rule, request, request) ? [request] : [];
      });
    });
  });
  const rank = ({ resource, subresource }: Resource): number =>
    subresource ? 2 : Number(!PREFERRED.includes(resource));
  for (const request of candidates.sort((a, b) => rank(a) - rank(b))) {
    const { operation, group, version, resource, subresource: subResource } = request;
    const kind = kindOf(cluster.api, request);
    if (kind)
      return {
        type,
        reviewVersions,
        operation,
        resource: { group, version, resource },
        subResource,
        kind,
        namespace: request.namespace,
      };
  }
  return undefined;
}
