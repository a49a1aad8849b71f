import { sum } from '../../collections';
import { SINGLE } from '../../model/facts';
import type { Finding } from '../../model/finding';
import { formatLabels, selects } from '../../model/selector';
import { ownerKey, type PortReference, type Workload } from '../../model/workload';
import { replicasFix, type Server, serversOf, strategyFix } from '../patches';
import { type BackendRule, kubectlIn, type Setup } from '../rule';

const ADVICE = { severity: 'advice', step: 'endpoints' } as const;

export const singleReplica: BackendRule<Setup> = (backend) => {
  const servers = serversOf(backend);
  const server = servers.find(({ workload }) => workload.desired === 1 && workload.kind !== 'DaemonSet');
  if (!server || sum(servers, ({ workload }) => workload.desired) > 1) return [];
  return [
    {
      ...ADVICE,
      code: 'single-replica',
      summary: `${ownerKey(server.workload)} has a single replica.`,
      observed: 'replicas: 1',
      consequence: 'A crash, an eviction or a node reboot leaves nothing to answer.',
      fix: replicasFix(backend, server),
    },
  ];
};

export const replicasOnOneNode: BackendRule<Setup> = ({ state, cluster }) => {
  const pods = [...state.pod.values()].filter(({ terminating, node }) => node && !terminating);
  const [pod] = pods;
  if (!pod || pods.length < 2 || cluster.node.size === 1 || pods.some(({ node }) => node !== pod.node)) return [];
  return [
    {
      ...ADVICE,
      code: 'replicas-on-one-node',
      summary: `All pods of ${ownerKey(pod.owner)} run on one node.`,
      observed: `${pods.length} pods on ${pod.node}.`,
      consequence: 'Losing that node leaves nothing to answer.',
      fix: { text: 'Add a topology spread constraint on kubernetes.io/hostname.' },
    },
  ];
};

export const noDisruptionBudget: BackendRule<Setup> = (backend) => {
  const { state } = backend;
  const selector = state.service.get(SINGLE)?.selector;
  if (!selector || state.sight.get(SINGLE)?.denied.some(({ resource }) => resource === 'poddisruptionbudgets'))
    return [];
  // With one replica a budget would only block drains.
  return [...state.workload.values()]
    .filter(({ kind, desired }) => kind !== 'DaemonSet' && desired > 1)
    .filter(({ labels }) => ![...state.budget.values()].some((budget) => selects(budget.selector, labels)))
    .map((workload) => ({
      ...ADVICE,
      code: 'no-disruption-budget',
      summary: `${ownerKey(workload)} has no PodDisruptionBudget.`,
      observed: 'No budget in its namespace selects its pods.',
      consequence: 'Node drains may evict all of its pods at once.',
      fix: {
        text: 'Let drains take one pod at a time.',
        command: kubectlIn(
          backend,
          'create',
          'pdb',
          workload.name,
          `--selector=${formatLabels(selector)}`,
          '--max-unavailable=1',
        ),
      },
    }));
};

function share(amount: PortReference, desired: number, round: (value: number) => number): number {
  return typeof amount === 'number' ? amount : round((Number.parseFloat(amount) * desired) / 100);
}

/** How many pods its controller may take away before a new one is Ready (deployment/util, ResolveFenceposts). */
function mayLose({ kind, desired, strategy: { type, maxUnavailable = 1, maxSurge = 0 } }: Workload): number {
  if (type === 'Recreate') return desired;
  if (type === 'OnDelete') return 0;
  const unavailable = share(maxUnavailable, desired, kind === 'DaemonSet' ? Math.ceil : Math.floor);
  return unavailable === 0 && share(maxSurge, desired, Math.ceil) === 0 ? 1 : unavailable;
}

export function canEmpty(backend: Setup, server: Server): Finding | undefined {
  const { workload } = server;
  const { type, maxUnavailable = 1 } = workload.strategy;
  if (workload.desired === 0 || mayLose(workload) < workload.desired) return undefined;
  return {
    ...ADVICE,
    code: 'rollout-can-empty',
    summary: `The strategy of ${ownerKey(workload)} lets every pod stop before a new one is Ready.`,
    observed:
      type === 'Recreate' ? 'strategy: Recreate' : `replicas: ${workload.desired}, maxUnavailable: ${maxUnavailable}`,
    consequence: 'Each rollout leaves nothing to answer until a new pod is Ready.',
    fix: strategyFix(backend, server),
  };
}

export const rolloutCanEmpty: BackendRule<Setup> = (backend) =>
  serversOf(backend).flatMap((server) => canEmpty(backend, server) ?? []);
