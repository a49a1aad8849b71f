import type { V1Namespace, V1Node } from '@kubernetes/client-node';
import type { ClusterFacts } from '@/lib/model/facts';

export interface Named<Fact> {
  name: string;
  fact: Fact;
}

export function namespaceOf({ metadata = {}, status }: V1Namespace): Named<ClusterFacts['namespace']> {
  const { name = '', labels } = metadata;
  const failures = (status?.conditions ?? []).filter(
    ({ type, status }) => type.endsWith('Failure') && status === 'True',
  );
  return {
    name,
    fact: {
      labels: { ...labels, 'kubernetes.io/metadata.name': name },
      terminating: metadata.deletionTimestamp !== undefined,
      stuck: failures.map(({ message }) => message).join(' ') || undefined,
    },
  };
}

export function nodeOf({ metadata, spec, status }: V1Node): Named<ClusterFacts['node']> & { addresses: string[] } {
  return {
    name: metadata?.name ?? '',
    addresses: (status?.addresses ?? []).filter(({ type }) => type === 'InternalIP').map(({ address }) => address),
    fact: {
      ready: status?.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True') ?? false,
      cordoned: spec?.unschedulable ?? false,
      bootId: status?.nodeInfo?.bootID ?? '',
    },
  };
}
