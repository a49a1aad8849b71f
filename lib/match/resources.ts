import { getOrCreate } from '../collections';
import type { ApiResource, ClusterState } from '../model/facts';
import type { Resource } from './request';

export interface Served extends ApiResource {
  group: string;
  version: string;
}

type Apis = ClusterState['api'];

const indexes = new WeakMap<Apis, Map<string, Served[]>>();

/** Every version of each resource that discovery lists, by `group/resource`. */
export function servedResources(apis: Apis): ReadonlyMap<string, Served[]> {
  let index = indexes.get(apis);
  if (index) return index;
  index = new Map();
  for (const [groupVersion, { resources }] of apis) {
    const [group = '', version = ''] = groupVersion.split('/');
    for (const resource of resources) {
      getOrCreate(index, `${group}/${resource.name}`, () => []).push({ ...resource, group, version });
    }
  }
  indexes.set(apis, index);
  return index;
}

export function versionsOf(apis: Apis, group: string, resource: string): Served[] {
  return servedResources(apis).get(`${group}/${resource}`) ?? [];
}

/** The resource that holds objects of this apiVersion and kind. */
export function resourceOfKind(apis: Apis, apiVersion: string, kind: string): Served | undefined {
  const key = apiVersion.includes('/') ? apiVersion : `/${apiVersion}`;
  const [group = '', version = ''] = key.split('/');
  const found = apis.get(key)?.resources.find((resource) => resource.kind === kind);
  return found && { ...found, group, version };
}

/** The kind of object that a request carries, which for a subresource is often another. */
export function kindOf(
  apis: Apis,
  { group, version, resource, subresource }: Resource,
): { group: string; version: string; kind: string } | undefined {
  const served = versionsOf(apis, group, resource).find((each) => each.version === version);
  const part = served?.subresources.find(({ name }) => name === subresource);
  if (!served || (subresource && !part)) return undefined;
  return {
    group: part?.version ? part.group : group,
    version: part?.version || version,
    kind: part?.kind || served.kind,
  };
}

/** Resources are equivalent when they share storage (apiserver server/config.go). Across groups, only events do. */
const EVENT_GROUPS = ['', 'events.k8s.io'];

export function equivalentsOf(apis: Apis, { group, resource, subresource }: Resource): Resource[] {
  const groups = resource === 'events' && EVENT_GROUPS.includes(group) ? EVENT_GROUPS : [group];
  return groups
    .flatMap((each) => versionsOf(apis, each, resource))
    .filter(({ subresources }) => !subresource || subresources.some(({ name }) => name === subresource))
    .map((served) => ({ group: served.group, version: served.version, resource, subresource }));
}
