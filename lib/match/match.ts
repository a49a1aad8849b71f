import { compareText } from '../collections';
import type { Admission, Target } from '../model/target';
import { judgeConditions } from './conditions';
import type { AdmissionRequest, Resource, Surroundings, Verdict } from './request';
import { equivalentsOf } from './resources';
import { covers, isExempt, takesSomeVersion } from './rules';
import { matchNamespace, matchObject } from './selectors';

export interface Match {
  verdict: Verdict;
  /** For "no", what leaves the request out. For "may", what cannot be told. Such as "its objectSelector". */
  reasons: string[];
}

export const NOT_IN_RULES = 'its rules';

/** The resource under which the rules take the request: its own, or failing that an equivalent one. */
function matchRules(
  { rules, matchPolicy }: Admission,
  request: AdmissionRequest,
  cluster: Surroundings,
): { verdict: Verdict; as: Resource } {
  const equivalent = matchPolicy === 'Equivalent';
  for (const candidates of [[request], equivalent ? equivalentsOf(cluster.api, request) : []]) {
    for (const rule of rules) {
      const as = candidates.find(
        (each) => covers(rule.apiVersions, each.version) && takesSomeVersion(rule, request, each),
      );
      if (as) return { verdict: 'yes', as };
    }
  }
  // A CRD's unserved versions are equivalent too, and discovery does not list them.
  const unlisted =
    cluster.crd.has(`${request.resource}.${request.group}`) || !cluster.api.has(`${request.group}/${request.version}`);
  const may = equivalent && unlisted && rules.some((rule) => takesSomeVersion(rule, request, request));
  return { verdict: may ? 'may' : 'no', as: request };
}

/** Whether the API server calls this webhook. Mirrors ShouldCallHook in admission/plugin/webhook/generic/webhook.go. */
export function matchRequest({ admission }: Target, request: AdmissionRequest, cluster: Surroundings): Match {
  if (!admission || isExempt(request, cluster)) return { verdict: 'no', reasons: [NOT_IN_RULES] };
  const { verdict, as } = matchRules(admission, request, cluster);
  if (verdict === 'no') return { verdict, reasons: [NOT_IN_RULES] };
  const tests: [string, Verdict][] = [
    ['the versions in its rules', verdict],
    ['its namespaceSelector', matchNamespace(admission.namespaceSelector, request, cluster)],
    ['its objectSelector', matchObject(admission.objectSelector, request)],
    ...judgeConditions(admission.matchConditions, request, as, cluster).map((each): [string, Verdict] => [
      `its condition ${each.name}`,
      each.verdict,
    ]),
  ];
  for (const outcome of ['no', 'may'] as const) {
    const reasons = tests.filter(([, result]) => result === outcome).map(([reason]) => reason);
    if (reasons.length > 0) return { verdict: outcome, reasons };
  }
  return { verdict: 'yes', reasons: [] };
}

/** Mutating webhooks first, then by configuration and position (apiserver admission/configuration). */
export function compareCallOrder(a: Target, b: Target): number {
  return (
    compareText(a.kind, b.kind) ||
    compareText(a.configuration, b.configuration) ||
    (a.admission?.index ?? 0) - (b.admission?.index ?? 0)
  );
}

export interface Call extends Match {
  target: Target;
}

/** The webhooks that a request reaches or may reach, in the order in which they are called. */
export function callsFor(targets: readonly Target[], request: AdmissionRequest, cluster: Surroundings): Call[] {
  return targets
    .map((target) => ({ target, ...matchRequest(target, request, cluster) }))
    .filter(({ verdict, target }) => verdict === 'yes' || (verdict === 'may' && !target.dormant))
    .sort((a, b) => compareCallOrder(a.target, b.target));
}
