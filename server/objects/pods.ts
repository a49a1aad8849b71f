import type { CoreV1Event, V1Container, V1Pod, V1PodSpec, V1Probe } from '@kubernetes/client-node';
import type { Event } from '@/lib/model/facts';
import type { Container, KubeletProbe, Owner, Pod } from '@/lib/model/workload';
import { podKey, timeOf } from './raw';

const MAX_MESSAGE = 400;

function probeOf(probe: V1Probe | undefined): KubeletProbe | undefined {
  if (!probe) return undefined;
  const { httpGet, tcpSocket, grpc } = probe;
  return {
    type: httpGet ? 'http' : tcpSocket ? 'tcp' : grpc ? 'grpc' : 'exec',
    port: (httpGet ?? tcpSocket ?? grpc)?.port,
    path: httpGet && (httpGet.path?.split('?')[0] || '/'),
    https: httpGet?.scheme === 'HTTPS' || undefined,
    initialDelaySeconds: probe.initialDelaySeconds ?? 0,
    periodSeconds: probe.periodSeconds || 10,
    timeoutSeconds: probe.timeoutSeconds || 1,
    failureThreshold: probe.failureThreshold || 3,
  };
}

/** Never the environment, the command or the arguments. */
export function containersOf(spec: V1PodSpec | undefined): Container[] {
  return (spec?.containers ?? []).map((container: V1Container) => ({
    name: container.name,
    image: container.image ?? '',
    ports: (container.ports ?? []).map(({ name, containerPort }) => ({ name, port: containerPort })),
    readiness: probeOf(container.readinessProbe),
    startup: probeOf(container.startupProbe),
    liveness: probeOf(container.livenessProbe),
    hasPreStop: container.lifecycle?.preStop !== undefined,
  }));
}

/** The controllers that work through ReplicaSets, by the label with which each marks a revision. */
const REVISION_LABELS = { 'pod-template-hash': 'Deployment', 'rollouts-pod-template-hash': 'Rollout' };

/** A ReplicaSet is named after its owner and its revision, so the owner is known before the ReplicaSet is. */
function lineageOf({ metadata = {} }: V1Pod): { owner: Owner; revision: string; replicaSet?: string } {
  const { labels = {}, name = '' } = metadata;
  const controller = metadata.ownerReferences?.find((reference) => reference.controller);
  if (!controller || controller.kind === 'Node') return { owner: { kind: 'Pod', name }, revision: '' };
  for (const [label, kind] of Object.entries(REVISION_LABELS)) {
    const revision = labels[label];
    if (controller.kind !== 'ReplicaSet' || !revision || !controller.name.endsWith(`-${revision}`)) continue;
    return {
      owner: { kind, name: controller.name.slice(0, -revision.length - 1) },
      revision,
      replicaSet: controller.name,
    };
  }
  const revision = labels['controller-revision-hash']?.split('-').at(-1) ?? '';
  return { owner: { kind: controller.kind, name: controller.name }, revision };
}

function problemOf({ status = {} }: V1Pod): Pod['problem'] {
  const unscheduled = status.conditions?.find(({ type, status }) => type === 'PodScheduled' && status === 'False');
  const containers = [...(status.initContainerStatuses ?? []), ...(status.containerStatuses ?? [])];
  const waiting = containers
    .map(({ state }) => state?.waiting)
    .find((state) => state?.reason && !['ContainerCreating', 'PodInitializing'].includes(state.reason));
  const stated = unscheduled ?? waiting;
  if (stated) return { reason: stated.reason ?? '', message: stated.message?.slice(0, MAX_MESSAGE) ?? '' };
  // Between two back-offs a crashing container shows as terminated. Its message is its own output, so it stays out.
  const exit = containers.find(({ state }) => state?.terminated?.exitCode)?.state?.terminated;
  return exit && { reason: 'CrashLoopBackOff', message: `exited with code ${exit.exitCode} (${exit.reason})` };
}

export interface PodItem {
  key: string;
  pod: Pod;
  replicaSet?: string;
}

/** Undefined for a pod that has finished, which no Service leads to. */
export function podOf(raw: V1Pod): PodItem | undefined {
  const { metadata = {}, spec, status = {} } = raw;
  if (status.phase === 'Succeeded' || status.phase === 'Failed') return undefined;
  const reachedAt = (name: string): number | undefined => {
    const condition = status.conditions?.find(({ type, status }) => type === name && status === 'True');
    return condition && timeOf(condition.lastTransitionTime);
  };
  const statuses = status.containerStatuses ?? [];
  const running = statuses.length > 0 && statuses.every(({ state }) => state?.running);
  const milestones = {
    scheduled: reachedAt('PodScheduled'),
    initialized: reachedAt('Initialized'),
    started: running ? Math.max(...statuses.map(({ state }) => timeOf(state?.running?.startedAt))) : undefined,
    containersReady: reachedAt('ContainersReady'),
    ready: reachedAt('Ready'),
  };
  const { owner, revision, replicaSet } = lineageOf(raw);
  const terminating = metadata.deletionTimestamp !== undefined;
  const pod: Pod = {
    name: metadata.name ?? '',
    labels: metadata.labels ?? {},
    owner,
    revision,
    node: spec?.nodeName,
    ips: (status.podIPs ?? []).map(({ ip }) => ip),
    containers: containersOf(spec),
    createdAt: timeOf(metadata.creationTimestamp),
    reached: Object.fromEntries(Object.entries(milestones).filter(([, at]) => at !== undefined)),
    terminating,
    restarts: statuses.reduce((total, { restartCount }) => total + restartCount, 0),
    problem: terminating ? undefined : problemOf(raw),
  };
  return { key: podKey(pod.name, metadata.uid), pod, replicaSet };
}

/** The kubelet's own words for how a probe failed. Anything else is the output of a command, or a reply's body. */
const KUBELET_WORDS =
  /HTTP probe failed with statuscode: \d+|connection refused|i\/o timeout|context deadline exceeded|timed out/;

/** Undefined unless it tells of a failed probe. */
export function probeEventOf(raw: CoreV1Event): { pod: string; event: Event } | undefined {
  const {
    involvedObject: { name = '', uid },
    message = '',
    reason = '',
  } = raw;
  const failed = /^(Readiness|Startup|Liveness) probe (failed|errored)/.exec(message)?.[0];
  const killed = /^Container \S+ failed (startup|liveness) probe/.exec(message)?.[0];
  const how = failed && KUBELET_WORDS.exec(message)?.[0];
  const words = killed ?? (how ? `${failed}: ${how}` : failed);
  if (!words) return undefined;
  const reportedAt = timeOf(raw.firstTimestamp ?? raw.eventTime ?? raw.metadata.creationTimestamp);
  return { pod: podKey(name, uid), event: { object: name, reason, message: words, reportedAt } };
}
