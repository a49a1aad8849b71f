import { matchRequest, NOT_IN_RULES } from '@/lib/match/match';
import type { Surroundings } from '@/lib/match/request';
import type { Served } from '@/lib/match/resources';
import type { Target } from '@/lib/model/target';
import { list } from '@/lib/text';
import type { Sample } from './manifest';

/** A dry-run write, and the watched targets that it goes through. */
export interface Write {
  method: 'POST' | 'PATCH';
  path: string;
  body: string;
  /** Where a call is not `certain`, a write that passes proves nothing. */
  reaches: { target: Target; certain: boolean }[];
}

interface Situation {
  served: Served;
  cluster: Surroundings;
  all: readonly Target[];
  watched: Target[];
  defaultNamespace: string;
}

/** Text says why there is nothing to send. */
export function planWrite(
  sample: Sample,
  { served, cluster, all, watched, defaultNamespace }: Situation,
): Write | string {
  const { apiVersion, kind, name, object } = sample;
  const { group, version, name: resource } = served;
  if (all.some(({ api }) => api?.group === group && api.version === version)) {
    return `${apiVersion} is an aggregated API, which might not honour a dry run, so it is not sent`;
  }
  const namespace = served.namespaced ? (sample.namespace ?? defaultNamespace) : undefined;
  const steps = [
    ...(group ? ['apis', group] : ['api']),
    version,
    ...(namespace ? ['namespaces', namespace] : []),
    resource,
  ];

  const reasons: string[] = [];
  // A create passes admission before it finds its name taken, so only a webhook for updates alone needs an update.
  for (const operation of name ? (['CREATE', 'UPDATE'] as const) : (['CREATE'] as const)) {
    const request = { operation, group, version, resource, namespace, name, object, dryRun: true };
    const reaches = watched.flatMap((target) => {
      const { conversion } = target;
      if (conversion) {
        const converts = conversion.group === group && conversion.plural === resource;
        return converts && version !== conversion.storageVersion ? [{ target, certain: true }] : [];
      }
      const match = matchRequest(target, request, cluster);
      if (match.verdict !== 'no') return [{ target, certain: match.verdict === 'yes' }];
      reasons.push(...match.reasons.filter((why) => why !== NOT_IN_RULES).map((why) => `${target.name} by ${why}`));
      return [];
    });
    if (reaches.length === 0) continue;
    const path = [...steps, ...(operation === 'UPDATE' && name ? [name] : [])].map(encodeURIComponent).join('/');
    const method = operation === 'UPDATE' ? 'PATCH' : 'POST';
    return { method, path: `/${path}?dryRun=All`, body: JSON.stringify(object), reaches };
  }
  return reasons.length > 0
    ? `it is left out of ${list(reasons)}`
    : `none of them is called for ${kind} in ${apiVersion}`;
}
