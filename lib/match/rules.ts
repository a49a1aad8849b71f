import { minorOf, SINGLE } from '../model/facts';
import type { Rule } from '../model/target';
import { type AdmissionRequest, isNamespaceObject, type Resource, type Surroundings } from './request';

// Mirrors apiserver admission/plugin/webhook/predicates/rules/rules.go.

export function covers(patterns: string[], value: string): boolean {
  return patterns.includes('*') || patterns.includes(value);
}

/** `*` leaves subresources out, and `pods/*` takes plain pods too. */
export function coversResource({ resources }: Rule, resource: string, subresource = ''): boolean {
  return resources.some((pattern) => {
    const [name, part = ''] = pattern.split('/');
    return (name === '*' || name === resource) && (part === '*' || part === subresource);
  });
}

export function coversScope({ scope }: Rule, namespaced: boolean): boolean {
  return scope === '*' || scope === (namespaced ? 'Namespaced' : 'Cluster');
}

/** Whether the rule takes the request, had it been made of `as`, in whichever version. */
export function takesSomeVersion(rule: Rule, request: AdmissionRequest, as: Resource): boolean {
  return (
    covers(rule.operations, request.operation) &&
    covers(rule.apiGroups, as.group) &&
    coversScope(rule, Boolean(request.namespace) && !isNamespaceObject(request)) &&
    coversResource(rule, as.resource, as.subresource)
  );
}

const ADMISSION_CONFIGURATION =
  /^(validating|mutating)(webhookconfigurations|admissionpolicies|admissionpolicybindings)$/;
const REVIEW_GROUPS = ['authentication.k8s.io', 'authorization.k8s.io'];
/** From this release on, reviews skip webhooks (kubernetes pkg/kubeapiserver/admission/exclusion/resources.go). */
const REVIEWS_EXEMPT_FROM = 37;

/** Whether the API server calls no webhook for this resource, whatever its rules say. */
export function isExempt(
  { group, resource }: Pick<Resource, 'group' | 'resource'>,
  { observer }: Pick<Surroundings, 'observer'>,
): boolean {
  if (group === 'admissionregistration.k8s.io') return ADMISSION_CONFIGURATION.test(resource);
  if (!REVIEW_GROUPS.includes(group) || !resource.endsWith('reviews')) return false;
  return (minorOf(observer.get(SINGLE)?.version) ?? 0) >= REVIEWS_EXEMPT_FROM;
}
