import { getOrCreate } from '../../collections';
import { matchRequest } from '../../match/match';
import { selectNamespaces } from '../../match/namespaces';
import { CREATE_POD, type Verdict } from '../../match/request';
import { takesSomeVersion } from '../../match/rules';
import { memo } from '../../memo';
import type { ClusterState } from '../../model/facts';
import { type Address, backendId, backendName, type Target } from '../../model/target';
import { ownerKey, type Workload } from '../../model/workload';
import { list } from '../../text';
import type { Setup, SetupRule } from '../rule';
import { webhookFix, withoutNamespaces } from '../webhook-patches';

/** A webhook that must answer before a workload can have a new pod. */
interface Need {
  target: Target;
  workload: Workload;
  namespace: string;
  verdict: Verdict;
  reasons: string[];
}

const ANY_POD = { ...CREATE_POD, namespace: 'any' };

/** The webhooks that fail closed on creating pods, and what has been worked out about them. */
const gatesOf = memo((cluster: ClusterState) =>
  memo((targets: readonly Target[]) => {
    const gates = targets.flatMap((target) => {
      const { admission, dormant } = target;
      const closed = !dormant && admission?.failurePolicy === 'Fail';
      return closed && admission.rules.some((rule) => takesSomeVersion(rule, ANY_POD, ANY_POD))
        ? [{ target, namespaces: selectNamespaces(cluster, admission.namespaceSelector) }]
        : [];
    });
    return { gates, members: new Set(gates.map(({ target }) => target)), needs: new Map<Workload, Need[]>() };
  }),
);

function isGate({ cluster, allTargets }: Setup, target: Target): boolean {
  return gatesOf(cluster)(allTargets).members.has(target);
}

function needsOf({ allTargets, cluster, workloadsOf }: Setup, address: Address): Need[] {
  if (address.type !== 'service') return [];
  const { namespace } = address;
  const { gates, needs } = gatesOf(cluster)(allTargets);
  return workloadsOf(backendId(address)).flatMap((workload) =>
    getOrCreate(needs, workload, () =>
      gates
        .filter(({ namespaces }) => namespaces.mayTake(namespace))
        .map(({ target }) => ({
          target,
          workload,
          namespace,
          ...matchRequest(target, { ...CREATE_POD, namespace, labels: workload.labels }, cluster),
        }))
        .filter(({ verdict }) => verdict !== 'no'),
    ),
  );
}

export const selfDeadlock: SetupRule = (backend, target) => {
  if (!isGate(backend, target)) return [];
  const own = needsOf(backend, backend.address).filter((need) => need.target === target);
  const need = own.find(({ verdict }) => verdict === 'yes') ?? own[0];
  if (!need) return [];
  const { workload, namespace, verdict, reasons } = need;
  const pods = `the pods of ${ownerKey(workload)}`;
  const finding = {
    code: 'self-deadlock',
    step: 'configuration',
    fix: webhookFix(
      backend,
      target,
      `Keep it out of its own namespace, ${namespace}. Nothing there is checked by it then.`,
      withoutNamespaces(target, [namespace]),
    ),
  } as const;

  const refused = workload.failure?.includes(`failed calling webhook "${target.name}"`);
  if (refused && ![...backend.state.endpoint.values()].some(({ inRotation }) => inRotation)) {
    return [
      {
        ...finding,
        severity: 'critical',
        summary: `${target.name} is deadlocked: it blocks the creation of its own pods.`,
        observed: `${ownerKey(workload)}: ${workload.failure}`,
        consequence: 'It cannot recover by itself.',
      },
    ];
  }
  const certain = verdict === 'yes';
  return [
    {
      ...finding,
      severity: certain ? 'warning' : 'advice',
      summary: `${target.name} ${certain ? 'fails' : 'may fail'} closed on creating its own pods.`,
      observed: certain
        ? `Its failurePolicy is Fail, and its rules and selectors take ${pods} in ${namespace}.`
        : `Its failurePolicy is Fail. Whether it spares ${pods} in ${namespace} depends on ${list(reasons)}.`,
      consequence: 'If all of its pods are ever gone at once, no new one can be created.',
    },
  ];
};

/** The shortest chain of needs that leads from this backend, through others, back to this target. */
function cycleTo(backend: Setup, target: Target, certain: boolean): Need[] | undefined {
  const chains = new Map<string, Need[]>([[backendId(backend.address), []]]);
  for (const chain of chains.values()) {
    for (const need of needsOf(backend, chain.at(-1)?.target.address ?? backend.address)) {
      if (certain && need.verdict !== 'yes') continue;
      if (need.target === target && chain.length > 0) return [...chain, need];
      getOrCreate(chains, backendId(need.target.address), () => [...chain, need]);
    }
  }
  return undefined;
}

export const dependencyCycle: SetupRule = (backend, target) => {
  if (!isGate(backend, target)) return [];
  const possible = cycleTo(backend, target, false);
  const certain = possible && cycleTo(backend, target, true);
  const cycle = certain ?? possible;
  const last = cycle?.at(-1);
  if (!cycle || !last) return [];
  const names = cycle.map((need) => backendName(need.target.address)).sort();
  const steps = cycle.map(
    (need) =>
      `${ownerKey(need.workload)} in ${need.namespace} ${need.verdict === 'yes' ? 'needs' : 'may need'} ${need.target.name} to create a pod.`,
  );
  return [
    {
      code: 'dependency-cycle',
      severity: certain ? 'warning' : 'advice',
      step: 'configuration',
      summary: `The webhooks of ${list(names)} ${certain ? 'fail' : 'may fail'} closed on creating each other's pods.`,
      observed: steps.join(' '),
      consequence: 'If they are ever all down at once, as after losing their nodes, none can come back.',
      fix: webhookFix(
        backend,
        target,
        `Break the cycle: keep ${target.name} out of ${last.namespace}.`,
        withoutNamespaces(target, [last.namespace]),
      ),
    },
  ];
};
