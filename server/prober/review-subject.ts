import type { ClusterState } from '@/lib/model/facts';
import { selects } from '@/lib/model/selector';
import type { Target } from '@/lib/model/target';
import type { ReviewSubject } from '@/server/probes/review';

const OPERATIONS = ['CREATE', 'UPDATE', 'DELETE', 'CONNECT'];
/** Under a wildcard, the kinds whose minimal object is least likely to upset a handler. */
const PREFERRED = ['configmaps', 'pods'];

const covers = (patterns: string[], value: string): boolean => patterns.includes('*') || patterns.includes(value);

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
  const namespace =
    [...cluster.namespace].find(([, { labels }]) => selects(admission.namespaceSelector, labels))?.[0] ?? 'default';

  const candidates = admission.rules.flatMap((rule) => {
    const operation = OPERATIONS.find((each) => covers(rule.operations, each));
    return [...cluster.api].flatMap(([groupVersion, { resources }]) => {
      const [group = '', version = ''] = groupVersion.split('/');
      if (!operation || !covers(rule.apiGroups, group) || !covers(rule.apiVersions, version)) return [];
      return resources
        .filter(({ namespaced }) => rule.scope !== (namespaced ? 'Cluster' : 'Namespaced'))
        .flatMap((resource) =>
          rule.resources.flatMap((pattern): Extract<ReviewSubject, { operation: string }>[] => {
            const [name = '', sub = '*'] = pattern.split('/');
            const part = resource.subresources.find((each) => each.name === sub);
            if (!covers([name], resource.name) || (sub !== '*' && !part)) return [];
            const kind = {
              group: part?.version ? part.group : group,
              version: part?.version || version,
              kind: part?.kind || resource.kind,
            };
            const where = resource.namespaced ? namespace : undefined;
            return [
              {
                type,
                reviewVersions,
                operation,
                resource: { group, version, resource: resource.name },
                subResource: part?.name,
                kind,
                namespace: where,
              },
            ];
          }),
        );
    });
  });
  const plain = candidates.filter(({ subResource }) => !subResource);
  return plain.find(({ resource }) => PREFERRED.includes(resource.resource)) ?? plain[0] ?? candidates[0];
}
