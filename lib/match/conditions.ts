import { memo } from '../memo';
import type { Admission } from '../model/target';
import { type Expression, parseExpression } from './expression';
import {
  type AdmissionRequest,
  all,
  isNamespaceObject,
  type Resource,
  type Surroundings,
  some,
  type Verdict,
  verdictOf,
} from './request';
import { kindOf } from './resources';
import { labelsOf, sidesOf } from './selectors';

type Condition = Admission['matchConditions'][number];

/** The variables of a matchCondition, and the fields of them, as `a.b`, under which nothing is left to guess. */
interface Knowledge {
  variables: Record<string, unknown>;
  certain: Set<string>;
}

/** Unstructured objects leave out what is empty, so that reading it is an error and `has` is false. */
function withoutEmpty(fields: Record<string, unknown>): Record<string, unknown> {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined && value !== ''));
}

function fieldAt(value: unknown, path: string[]): unknown {
  return path.reduce(
    (parent, key) =>
      typeof parent === 'object' && parent !== null && Object.hasOwn(parent, key)
        ? Reflect.get(parent, key)
        : undefined,
    value,
  );
}

/** Mirrors CreateAdmissionRequest in apiserver admission/plugin/cel/condition.go. */
function knowledgeOf(request: AdmissionRequest, as: Resource, cluster: Surroundings): Knowledge {
  const { group, version, resource, subresource, operation, name, user, dryRun } = request;
  const converted = as.group !== group || as.version !== version;
  const own = isNamespaceObject(request);
  const fields = withoutEmpty({
    operation,
    name,
    dryRun,
    namespace: own ? name : request.namespace,
    resource: { group, version, resource },
    requestResource: { group, version, resource },
    subResource: subresource,
    requestSubResource: subresource,
    kind: kindOf(cluster.api, as),
    requestKind: kindOf(cluster.api, request),
  });
  const certain = new Set([
    ...[...Object.keys(fields), 'subResource', 'requestSubResource'].map((field) => `request.${field}`),
    ...(own ? [] : ['request.namespace']),
    ...Object.keys(withoutEmpty({ ...user })).map((field) => `request.userInfo.${field}`),
  ]);
  const variables: Record<string, unknown> = { request: { ...fields, userInfo: user } };
  for (const side of ['object', 'oldObject'] as const) {
    if (!sidesOf(request).includes(side)) {
      variables[side] = null;
      certain.add(side);
      continue;
    }
    if (operation === 'CONNECT' || subresource === 'scale') continue;
    const labels = labelsOf(request, side);
    const annotations = fieldAt(request[side], ['metadata', 'annotations']) ?? {};
    const filled = (map: object | undefined): object | undefined =>
      Object.keys(map ?? {}).length > 0 ? map : undefined;
    variables[side] = {
      // What conversion makes of the rest is the webhook's to say.
      ...(converted ? {} : request[side]),
      metadata: withoutEmpty({
        name,
        namespace: request.namespace,
        labels: filled(labels),
        annotations: filled(annotations),
      }),
    };
    if (labels) certain.add(`${side}.metadata.labels`);
    if (request[side]) certain.add(`${side}.metadata.annotations`);
  }
  return { variables, certain };
}

/** Defaults add fields, so neither an absent field nor a whole list or map is known. A string or boolean given is. */
function isKnown({ variables, certain }: Knowledge, path: string[]): boolean {
  if (path.some((_, index) => certain.has(path.slice(0, index + 1).join('.')))) return true;
  const value = fieldAt(variables, path);
  return value === true || (typeof value === 'string' && value !== '');
}

/** CEL's logical operators absorb an error just as these absorb "may", so an error can stand as "may" too. */
function evaluate(expression: Expression, knowledge: Knowledge): Verdict {
  switch (expression.op) {
    case '&&':
    case '||':
      return (expression.op === '&&' ? all : some)(expression.parts.map((part) => evaluate(part, knowledge)));
    case '!':
      return ({ yes: 'no', no: 'yes', may: 'may' } as const)[evaluate(expression.part, knowledge)];
    case 'opaque':
      return 'may';
    case 'test':
      if (!expression.reads.every((path) => isKnown(knowledge, path))) return 'may';
      try {
        const result: unknown = expression.run(knowledge.variables);
        return typeof result === 'boolean' ? verdictOf(result) : 'may';
      } catch {
        return 'may';
      }
  }
}

const parsed = memo(({ expression }: Condition) => parseExpression(expression));

/** Each condition's verdict on a request that the rules took as `as`. */
export function judgeConditions(
  conditions: Condition[],
  request: AdmissionRequest,
  as: Resource,
  cluster: Surroundings,
): { name: string; verdict: Verdict }[] {
  if (conditions.length === 0) return [];
  const knowledge = knowledgeOf(request, as, cluster);
  return conditions.map((condition) => ({ name: condition.name, verdict: evaluate(parsed(condition), knowledge) }));
}
