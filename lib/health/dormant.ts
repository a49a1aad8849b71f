import { isContradictory, type LabelSelector, requirementsOf } from '../model/selector';
import type { Rule, Target } from '../model/target';

/** Istio parks a webhook by asking for a label whose value says that nothing is meant to carry it. */
function neverMatches(selector: LabelSelector): boolean {
  const parked = requirementsOf(selector).some(
    ({ operator, values = [] }) => operator === 'In' && values.every((value) => /^never-?match$/.test(value)),
  );
  return parked || isContradictory(selector);
}

/** Why no request can reach a target, or undefined if one can. */
export function whyDormant(
  { admission, conversion }: Target,
  isNamespaced: (group: string, resource: string) => boolean | undefined,
): string | undefined {
  if (conversion) {
    const versions = new Set([...conversion.servedVersions, ...conversion.storedVersions, conversion.storageVersion]);
    return versions.size === 1 ? 'only one version is served and stored, so nothing needs converting' : undefined;
  }
  if (!admission) return undefined;
  if (admission.rules.length === 0) return 'it has no rules';
  if (neverMatches(admission.objectSelector)) return 'its objectSelector is made never to match';
  if (admission.matchConditions.some(({ expression }) => expression.trim() === 'false')) {
    return 'one of its matchConditions is always false';
  }
  // Cluster-scoped objects pass any namespaceSelector, namespaces aside (apiserver predicates/namespace/matcher.go).
  const obeysSelector = ({ scope, apiGroups, resources }: Rule): boolean =>
    scope === 'Namespaced' ||
    apiGroups.every((group) =>
      resources.every((path) => {
        const [resource = ''] = path.split('/');
        return (group === '' && resource === 'namespaces') || isNamespaced(group, resource);
      }),
    );
  return neverMatches(admission.namespaceSelector) && admission.rules.every(obeysSelector)
    ? 'its namespaceSelector is made never to match'
    : undefined;
}
