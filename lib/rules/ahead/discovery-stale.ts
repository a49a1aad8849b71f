import { isFailing } from '../../model/finding';
import { kubectl, type TargetRule } from '../rule';

export const discoveryStale: TargetRule = (backend, { target: { api }, health }) => {
  const groupVersion = `${api?.group}/${api?.version}`;
  // Of an API that is failing, this is only a symptom.
  if (!api || isFailing(health.status) || !backend.cluster.api.get(groupVersion)?.stale) return [];
  return [
    {
      code: 'discovery-stale',
      severity: 'warning',
      step: 'apiserver',
      summary: `The API server's discovery data for ${groupVersion} is stale.`,
      observed: 'Aggregated discovery gives "freshness: Stale": its last fetch from this API failed.',
      consequence: 'kubectl and Helm report the group as unavailable, and namespaces cannot finish terminating.',
      fix: {
        text: 'The API server fetches again within a minute. If it stays stale, check that the server answers /apis, and does so within 5 s.',
        command: kubectl(backend, 'get', '--raw', `/apis/${groupVersion}`),
      },
    },
  ];
};
