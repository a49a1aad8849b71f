import { resolvePort } from '../health/endpoints';
import { SINGLE } from '../model/facts';
import type { Fix } from '../model/finding';
import { type Container, ownerKey, type Pod, type PortReference, type Workload } from '../model/workload';
import { servingContainer } from '../rollout/startup';
import { SECOND } from '../text';
import { asYaml, kubectlIn, type Setup } from './rule';

/** Longer than kube-proxy takes to follow the endpoints, even on a busy node. */
const DRAIN_SECONDS = 5;

/** A workload with the container and the port that take the API server's calls. */
export interface Server {
  workload: Workload;
  container: Container;
  port: number;
}

export function serversOf({ address, state }: Setup): Server[] {
  const targetPort: PortReference | undefined = state.service
    .get(SINGLE)
    ?.ports.find(({ port }) => port === address.port)?.targetPort;
  return [...state.workload.values()].flatMap((workload) => {
    const container = servingContainer(workload.containers, targetPort);
    const port = resolvePort(targetPort, workload.containers);
    return container && port !== undefined ? [{ workload, container, port }] : [];
  });
}

export function serverOf(backend: Setup, pod: Pod | undefined): Server | undefined {
  return pod && serversOf(backend).find(({ workload }) => ownerKey(workload) === ownerKey(pod.owner));
}

function patchFix(backend: Setup, { workload }: Server, text: string, spec: object): Fix {
  const keep = workload.provenance.deployer
    ? ` Make the same change in ${workload.provenance.deployer}, or it will be undone.`
    : '';
  return {
    text: text + keep,
    command: kubectlIn(
      backend,
      'patch',
      workload.kind.toLowerCase(),
      workload.name,
      '--patch',
      JSON.stringify({ spec }),
    ),
    patch: asYaml({ spec }),
  };
}

export function containerFix(
  backend: Setup,
  server: Server,
  text: string,
  change: object,
  podChange: object = {},
): Fix {
  const containers = [{ name: server.container.name, ...change }];
  return patchFix(backend, server, text, { template: { spec: { ...podChange, containers } } });
}

/** A probe may have one handler only, so a patch must clear the one that it replaces. */
function tcpProbe(port: number, old: Container['readiness']): object {
  const field = { http: 'httpGet', exec: 'exec', grpc: 'grpc', tcp: undefined }[old?.type ?? 'tcp'];
  return { ...(field && { [field]: null }), tcpSocket: { port } };
}

export function readinessOnPortFix(backend: Setup, server: Server): Fix {
  const { port, container } = server;
  return containerFix(
    backend,
    server,
    `Point the readiness probe at port ${port}, or at a health path that checks the webhook server.`,
    {
      readinessProbe: { ...tcpProbe(port, container.readiness), periodSeconds: 2 },
    },
  );
}

/** Holds Ready back until the port accepts connections. A startup probe leaves what readiness checks as it is. */
export function waitForPortFix(backend: Setup, server: Server, startupMs = 0): Fix {
  const { port, container } = server;
  if (!container.readiness || container.startup) return readinessOnPortFix(backend, server);
  const failureThreshold = Math.max(30, Math.ceil((3 * startupMs) / (2 * SECOND)));
  return containerFix(
    backend,
    server,
    `Make readiness check the webhook server. Until it does, this startup probe holds Ready back until port ${port} accepts connections.`,
    { startupProbe: { tcpSocket: { port }, periodSeconds: 2, timeoutSeconds: 2, failureThreshold } },
  );
}

/** Only the program knows when it can answer. From outside, all that can be done is to wait longer than it took. */
export function delayReadinessFix(backend: Setup, server: Server, awaited: string, startupMs: number): Fix {
  const initialDelaySeconds = Math.ceil((1.5 * startupMs) / SECOND) + 2;
  const handler = server.container.readiness ? {} : { tcpSocket: { port: server.port }, periodSeconds: 2 };
  return containerFix(
    backend,
    server,
    `Make the readiness endpoint fail until ${awaited}. Until the program does that, this patch holds Ready back for ${initialDelaySeconds} s, which is longer than these pods needed.`,
    { readinessProbe: { ...handler, initialDelaySeconds } },
  );
}

export function drainFix(backend: Setup, server: Server): Fix {
  const advice = 'The API server keeps its open connections, so also answer with "Connection: close" while draining.';
  const text = `Keep serving for ${DRAIN_SECONDS} s after the pod is told to stop.`;
  if (server.container.hasPreStop) return { text: `${text} Its preStop hook returns too soon. ${advice}` };
  return containerFix(
    backend,
    server,
    `${text} This preStop hook does that on Kubernetes 1.30 and later, for pods created from now on. ${advice}`,
    { lifecycle: { preStop: { sleep: { seconds: DRAIN_SECONDS } } } },
    { terminationGracePeriodSeconds: server.workload.graceSeconds + DRAIN_SECONDS },
  );
}

export function replicasFix(backend: Setup, server: Server): Fix {
  return patchFix(backend, server, 'Run two replicas.', { replicas: 2 });
}

export function strategyFix(backend: Setup, server: Server): Fix {
  const text = 'Start a new pod before an old one stops.';
  const strategy = { type: 'RollingUpdate', rollingUpdate: { maxUnavailable: 0, maxSurge: 1 } };
  if (server.workload.kind === 'Deployment') return patchFix(backend, server, text, { strategy });
  if (server.workload.kind === 'DaemonSet') {
    return patchFix(backend, server, `${text} This cannot work with a host port.`, { updateStrategy: strategy });
  }
  return replicasFix(backend, server);
}
