import { groupBy } from '@/lib/collections';
import type { Right } from '@/lib/model/facts';
import { list } from '@/lib/text';

/** One clause for each verb and resource, however many namespaces deny it: "list pods in a and b". */
export function describeRights(rights: Right[]): string[] {
  return [...groupBy(rights, ({ verb, resource }) => `${verb} ${resource}`)].map(([action, group]) => {
    const namespaces = group.map(({ namespace }) => namespace);
    return namespaces.every((namespace) => namespace !== undefined) ? `${action} in ${list(namespaces)}` : action;
  });
}
