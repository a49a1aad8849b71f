import { groupBy } from '../collections';
import { memo } from '../memo';
import type { ApiResource, ClusterState } from '../model/facts';
import type { Resource } from './request';

export interface Served extends ApiResource {
  group: string;
  version: string;
}

type Apis = ClusterState['api'];

const indexOf = memo((apis: Apis) => {
  const all = [...apis].flatMap(([groupVersion, { resources }]) => {
    const [group = '', version = ''] = groupVersion.split('/');
    return resources.map((resource): Served => ({ ...resource, group, version }));
  });
  return groupBy(all, ({ name }) => name).set('*', all);
});

/** Each version of each resource of this name that discovery lists, in any group. `*` gives them all. */
export function servedNamed(apis: Apis, resource: string): Served[] {
  return indexOf(apis).get(resource) ?? [];
}

export function versionsOf(apis: Apis, group: string, resource: string): Served[] {
  return servedNamed(apis, resource).filter((served) => served.group === group);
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
