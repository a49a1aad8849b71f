import { groupBy } from '@/lib/collections';
import type { Right } from '@/lib/model/facts';
import { list } from '@/lib/text';

/** One clause for each verb and set of namespaces: "list pods and services in a and b". */
export function describeRights(rights: Right[]): string[] {
  const actions = [...groupBy(rights, ({ verb, resource }) => `${verb} ${resource}`).values()].flatMap((group) => {
    const namespaces = group.map(({ namespace }) => namespace);
    const place = namespaces.every((namespace) => namespace !== undefined) ? ` in ${list(namespaces)}` : '';
    return group.slice(0, 1).map((right) => ({ ...right, place }));
  });
  return [...groupBy(actions, ({ verb, place }) => verb + place).values()].map((group) => {
    const resources = group.map(({ resource }) => resource);
    return `${group[0]?.verb} ${list(resources, resources.length)}${group[0]?.place}`;
  });
}
