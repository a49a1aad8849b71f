import { z } from 'zod';
import { isContradictory, type LabelSelector, Labels, requirementsOf, selects } from '../model/selector';
import { type AdmissionRequest, isNamespaceObject, type Surroundings, some, type Verdict, verdictOf } from './request';

export const NAME_LABEL = 'kubernetes.io/metadata.name';

const Labelled = z.object({ metadata: z.object({ labels: Labels.nullish() }).nullish() });

export function isEmpty(selector: LabelSelector): boolean {
  return requirementsOf(selector).length === 0;
}

/** Undefined where they are not known. A Namespace is given its name as a label before admission. */
export function labelsOf(request: AdmissionRequest, side: 'object' | 'oldObject'): Labels | undefined {
  const object = request[side] && Labelled.safeParse(request[side]).data;
  const labels = object ? (object.metadata?.labels ?? {}) : request.labels;
  return labels && isNamespaceObject(request) && request.name ? { ...labels, [NAME_LABEL]: request.name } : labels;
}

function judge(selector: LabelSelector, labels: Labels | undefined): Verdict {
  if (labels) return verdictOf(selects(selector, labels));
  return isContradictory(selector) ? 'no' : 'may';
}

/** Mirrors apiserver admission/plugin/webhook/predicates/namespace/matcher.go. */
export function matchNamespace(selector: LabelSelector, request: AdmissionRequest, cluster: Surroundings): Verdict {
  const own = isNamespaceObject(request);
  if ((!own && !request.namespace) || isEmpty(selector)) return 'yes';
  const name = own ? request.name : request.namespace;
  const incoming = own && !request.subresource && ['CREATE', 'UPDATE'].includes(request.operation);
  const labels = incoming ? labelsOf(request, 'object') : cluster.namespace.get(name ?? '')?.labels;
  if (labels || !name) return judge(selector, labels);
  const requirements = requirementsOf(selector);
  const onName = requirements.filter(({ key }) => key === NAME_LABEL);
  if (!selects({ matchExpressions: onName }, { [NAME_LABEL]: name })) return 'no';
  return onName.length === requirements.length ? 'yes' : judge(selector, undefined);
}

/** Which of the two objects a request carries. */
export function sidesOf({ operation }: AdmissionRequest): ('object' | 'oldObject')[] {
  if (operation === 'UPDATE') return ['object', 'oldObject'];
  return operation === 'DELETE' ? ['oldObject'] : ['object'];
}

/** Mirrors apiserver admission/plugin/webhook/predicates/object/matcher.go. */
export function matchObject(selector: LabelSelector, request: AdmissionRequest): Verdict {
  if (isEmpty(selector)) return 'yes';
  // The options that a CONNECT carries have no metadata, and a Scale is built without its owner's labels.
  if (request.operation === 'CONNECT') return 'no';
  if (request.subresource === 'scale') return judge(selector, {});
  return some(sidesOf(request).map((side) => judge(selector, labelsOf(request, side))));
}
