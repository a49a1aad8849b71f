import type { V1EndpointSlice, V1NetworkPolicy, V1PodDisruptionBudget, V1Service } from '@kubernetes/client-node';
import type { Slice } from '@/lib/health/endpoints';
import type { Service } from '@/lib/model/facts';
import type { LabelSelector } from '@/lib/model/selector';
import { podKey, provenanceOf, selectorOf } from './raw';

const isTcp = ({ protocol = 'TCP' }: { protocol?: string }): boolean => protocol === 'TCP';

export function serviceOf({ metadata, spec = {} }: V1Service): { name: string; service: Service } {
  const external = spec.type === 'ExternalName';
  const selects = !external && Object.keys(spec.selector ?? {}).length > 0;
  return {
    name: metadata?.name ?? '',
    service: {
      clusterIp: spec.clusterIP || undefined,
      externalName: external ? spec.externalName : undefined,
      selector: selects ? spec.selector : undefined,
      ports: (spec.ports ?? [])
        .filter(isTcp)
        .map(({ name = '', port, targetPort }) => ({ name, port, targetPort: targetPort || port })),
      provenance: provenanceOf(metadata),
    },
  };
}

/** `name` is the Service's. A condition that is unset counts as true, `terminating` aside. */
export function sliceOf({
  metadata,
  addressType,
  ports,
  endpoints,
}: V1EndpointSlice): { name: string; slice: Slice } | undefined {
  const name = metadata?.labels?.['kubernetes.io/service-name'];
  if (!name || addressType === 'FQDN') return undefined;
  const slice: Slice = {
    ports: (ports ?? []).filter(isTcp).flatMap(({ name = '', port }) => (port ? [{ name, port }] : [])),
    endpoints: (endpoints ?? []).map(({ addresses: [address = ''], conditions = {}, targetRef }) => ({
      address,
      ready: conditions.ready !== false,
      draining: conditions.terminating === true && conditions.serving !== false,
      pod:
        targetRef?.kind === 'Pod' && targetRef.name
          ? {
              key: podKey(targetRef.name, targetRef.uid),
              name: targetRef.name,
              namespace: targetRef.namespace ?? metadata?.namespace ?? '',
            }
          : undefined,
    })),
  };
  return { name, slice };
}

export interface Selecting {
  name: string;
  selector: LabelSelector;
}

/** Undefined unless it restricts ingress. */
export function policyOf({ metadata, spec }: V1NetworkPolicy): Selecting | undefined {
  const restricts = spec?.policyTypes?.includes('Ingress') ?? true;
  return restricts ? { name: metadata?.name ?? '', selector: selectorOf(spec?.podSelector) } : undefined;
}

/** A budget with no selector selects nothing, where an empty one selects every pod. */
export function budgetOf({ metadata, spec }: V1PodDisruptionBudget): Selecting | undefined {
  return spec?.selector && { name: metadata?.name ?? '', selector: selectorOf(spec.selector) };
}
