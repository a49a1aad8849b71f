import type { V1LabelSelector, V1ObjectMeta } from '@kubernetes/client-node';
import type { LabelSelector } from '@/lib/model/selector';
import type { Provenance } from '@/lib/model/target';

/** The client's types give times as Dates, which on the wire are strings. */
export function timeOf(time: Date | string | undefined): number {
  return time ? new Date(time).getTime() : 0;
}

export function selectorOf(selector: V1LabelSelector | undefined): LabelSelector {
  return { matchLabels: selector?.matchLabels, matchExpressions: selector?.matchExpressions };
}

/** `paths` says where in the object to look for each field's owner, in the notation of managedFields. */
export function provenanceOf(
  metadata: V1ObjectMeta | undefined,
  paths: { caBundle?: string[]; replicas?: string[] } = {},
): Provenance {
  const writes = (metadata?.managedFields ?? []).toSorted((a, b) => timeOf(a.time) - timeOf(b.time));
  const last = writes.findLast(({ subresource }) => !subresource);
  const ownerOf = (path?: string[]): string | undefined =>
    path && writes.findLast(({ fieldsV1 }) => path.reduce<unknown>((set, key) => Object(set)[key], fieldsV1))?.manager;
  return {
    manager: last?.manager,
    writtenAt: last?.time && timeOf(last.time),
    owners: { caBundle: ownerOf(paths.caBundle), replicas: ownerOf(paths.replicas) },
    deployer: deployerOf(metadata ?? {}),
  };
}

function deployerOf({ annotations = {}, labels = {}, ownerReferences = [] }: V1ObjectMeta): string | undefined {
  const owner = ownerReferences.find(({ controller }) => controller);
  const argo = annotations['argocd.argoproj.io/tracking-id']?.split(':')[0] ?? labels['argocd.argoproj.io/instance'];
  const flux = labels['helm.toolkit.fluxcd.io/name'] ?? labels['kustomize.toolkit.fluxcd.io/name'];
  const helm = annotations['meta.helm.sh/release-name'];
  if (owner) return `the operator's ${owner.kind} ${owner.name}`;
  if (argo) return `Argo CD application ${argo}`;
  if (flux) return `Flux's ${flux}`;
  return helm && `Helm release ${helm}`;
}

/** A name can come back, as a StatefulSet's pods' do, so a pod's key holds part of its uid. */
export function podKey(name: string, uid = ''): string {
  return `${name}~${uid.slice(0, 8)}`;
}
