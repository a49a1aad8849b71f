import type { V1DaemonSet, V1Deployment, V1ReplicaSet, V1StatefulSet } from '@kubernetes/client-node';
import type { Workload } from '@/lib/model/workload';
import { digest } from '@/server/digest';
import { containersOf } from './pods';
import { provenanceOf, timeOf } from './raw';

type Particulars = Pick<Workload, 'kind' | 'desired' | 'updated' | 'strategy' | 'failure'>;

/** After these words come a policy's own reasons, or a field's value, and either may quote the pod's environment. */
const QUOTES_THE_POD = /(denied (?:the )?request|Invalid value).*/s;

function workloadOf(
  { metadata = {}, spec, status }: V1Deployment | V1StatefulSet | V1DaemonSet,
  particulars: Particulars,
): Workload {
  const template = spec?.template ?? {};
  return {
    ...particulars,
    name: metadata.name ?? '',
    template: digest(JSON.stringify(template)),
    restartedAt: template.metadata?.annotations?.['kubectl.kubernetes.io/restartedAt'],
    createdAt: timeOf(metadata.creationTimestamp),
    labels: template.metadata?.labels ?? {},
    containers: containersOf(template.spec),
    graceSeconds: template.spec?.terminationGracePeriodSeconds ?? 30,
    updated: particulars.updated && (status?.observedGeneration ?? 0) >= (metadata.generation ?? 0),
    provenance: provenanceOf(metadata, { replicas: ['f:spec', 'f:replicas'] }),
  };
}

// `updated` follows kubectl's polymorphichelpers/rollout_status.go. The defaults are for manifests.

export function deploymentOf(raw: V1Deployment): Workload {
  const { spec, status } = raw;
  const desired = spec?.replicas ?? 1;
  const { type = 'RollingUpdate', rollingUpdate } = spec?.strategy ?? {};
  const { maxUnavailable = '25%', maxSurge = '25%' } = rollingUpdate ?? {};
  return workloadOf(raw, {
    kind: 'Deployment',
    desired,
    updated: (status?.updatedReplicas ?? 0) === desired && (status?.replicas ?? 0) === desired,
    strategy: type === 'Recreate' ? { type } : { type, maxUnavailable, maxSurge },
    failure: status?.conditions
      ?.find(({ type, status }) => type === 'ReplicaFailure' && status === 'True')
      ?.message?.replace(QUOTES_THE_POD, '$1'),
  });
}

export function statefulSetOf(raw: V1StatefulSet): Workload {
  const { spec, status } = raw;
  const desired = spec?.replicas ?? 1;
  const { type = 'RollingUpdate', rollingUpdate } = spec?.updateStrategy ?? {};
  return workloadOf(raw, {
    kind: 'StatefulSet',
    desired,
    updated: type === 'OnDelete' || (status?.updatedReplicas ?? 0) >= desired - (rollingUpdate?.partition ?? 0),
    strategy: { type, maxUnavailable: rollingUpdate?.maxUnavailable ?? 1 },
  });
}

export function daemonSetOf(raw: V1DaemonSet): Workload {
  const { spec, status } = raw;
  const desired = status?.desiredNumberScheduled ?? 0;
  const { type = 'RollingUpdate', rollingUpdate } = spec?.updateStrategy ?? {};
  return workloadOf(raw, {
    kind: 'DaemonSet',
    desired,
    updated: type === 'OnDelete' || (status?.updatedNumberScheduled ?? 0) >= desired,
    strategy: { type, maxUnavailable: rollingUpdate?.maxUnavailable ?? 1, maxSurge: rollingUpdate?.maxSurge ?? 0 },
  });
}

export function revisionNumberOf({ metadata = {} }: V1ReplicaSet): { name: string; number: string } | undefined {
  const { annotations = {}, name = '' } = metadata;
  const number = annotations['deployment.kubernetes.io/revision'] ?? annotations['rollout.argoproj.io/revision'];
  return number ? { name, number } : undefined;
}
