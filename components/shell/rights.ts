import type { Right } from '@/lib/model/facts';
import { list } from '@/lib/text';

/** One clause for each verb and resource, however many namespaces deny it: "list pods in a and b". */
export function describeRights(rights: Right[]): string[] {
  const places = new Map<string, (string | undefined)[]>();
  for (const { verb, resource, namespace } of rights) {
    const action = `${verb} ${resource}`;
    places.set(action, [...(places.get(action) ?? []), namespace]);
  }
  return [...places].map(([action, namespaces]) =>
    namespaces.every((namespace) => namespace !== undefined) ? `${action} in ${list(namespaces)}` : action,
  );
}
