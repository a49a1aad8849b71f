import { z } from 'zod';
import { Labels } from './selector';
import { Provenance } from './target';

export const PortReference = z.union([z.number(), z.string()]);
export type PortReference = z.infer<typeof PortReference>;

/** A kubelet probe, less its headers, query and command, which may hold credentials. */
export const KubeletProbe = z.object({
  type: z.enum(['http', 'tcp', 'exec', 'grpc']),
  port: PortReference.optional(),
  path: z.string().optional(),
  https: z.boolean().optional(),
  initialDelaySeconds: z.number(),
  periodSeconds: z.number(),
  timeoutSeconds: z.number(),
  failureThreshold: z.number(),
});
export type KubeletProbe = z.infer<typeof KubeletProbe>;

export const Container = z.object({
  name: z.string(),
  image: z.string(),
  ports: z.array(z.object({ name: z.string().optional(), port: z.number() })),
  readiness: KubeletProbe.optional(),
  startup: KubeletProbe.optional(),
  liveness: KubeletProbe.optional(),
  hasPreStop: z.boolean(),
});
export type Container = z.infer<typeof Container>;

export const Owner = z.object({ kind: z.string(), name: z.string() });
export type Owner = z.infer<typeof Owner>;

export function ownerKey({ kind, name }: Owner): string {
  return `${kind}/${name}`;
}

export const MILESTONES = ['scheduled', 'initialized', 'started', 'containersReady', 'ready'] as const;
export type Milestone = (typeof MILESTONES)[number];

export const Pod = z.object({
  name: z.string(),
  labels: Labels,
  /** The top owner: a Deployment, not its ReplicaSet. A pod with no controller owns itself. */
  owner: Owner,
  /** The hash that its controller labels it with. */
  revision: z.string(),
  /** The number in `kubectl rollout history`, where there is one. */
  revisionNumber: z.string().optional(),
  node: z.string().optional(),
  ips: z.array(z.string()),
  containers: z.array(Container),
  createdAt: z.number(),
  /** The milestones that hold now, each with Kubernetes' own time for it, in whole seconds. */
  reached: z.partialRecord(z.enum(MILESTONES), z.number()),
  terminating: z.boolean(),
  restarts: z.number(),
  /** Why it does not run: Unschedulable, ImagePullBackOff, CrashLoopBackOff. */
  problem: z.object({ reason: z.string(), message: z.string() }).optional(),
});
export type Pod = z.infer<typeof Pod>;

export const Workload = Owner.extend({
  /** A digest of the pod template. A rollout is a change in it. */
  template: z.string(),
  restartedAt: z.string().optional(),
  createdAt: z.number(),
  /** Its pods' labels. */
  labels: Labels,
  containers: z.array(Container),
  graceSeconds: z.number(),
  desired: z.number(),
  /** Its controller has seen this spec and replaced every pod that it is going to. */
  updated: z.boolean(),
  strategy: z.object({
    type: z.string(),
    maxUnavailable: PortReference.optional(),
    maxSurge: PortReference.optional(),
  }),
  /** Why its controller cannot create pods. */
  failure: z.string().optional(),
  provenance: Provenance,
});
export type Workload = z.infer<typeof Workload>;
