import { resolvePort } from '../../health/endpoints';
import { SINGLE } from '../../model/facts';
import type { Fix } from '../../model/finding';
import { formatLabels } from '../../model/selector';
import { backendName, CONFIGURATION_RESOURCE } from '../../model/target';
import { ownerKey } from '../../model/workload';
import { list } from '../../text';
import { kubectl, kubectlIn } from '../rule';
import type { Explainers, Explanation, Failure } from './explanation';

export function editCommand(failure: Pick<Failure, 'cluster' | 'target'>): string {
  return kubectl(failure, 'edit', CONFIGURATION_RESOURCE[failure.target.kind], failure.target.configuration);
}

export function servicePortMissing(
  failure: Pick<Failure, 'address' | 'state' | 'cluster' | 'target'>,
): Required<Explanation> {
  const { address, state } = failure;
  const ports = state.service.get(SINGLE)?.ports ?? [];
  const confused = ports.find(({ targetPort }) => targetPort === address.port);
  const offered = list(
    ports.map(({ port }) => String(port)),
    5,
    'or',
  );
  return {
    step: 'service',
    summary: `The Service ${backendName(address)} has no port ${address.port}.`,
    observed: `The configuration asks for port ${address.port}. The Service offers ${offered || 'no TCP port'}.`,
    fix: {
      text: confused
        ? `${address.port} is the targetPort. The configuration must name the Service's own port, ${confused.port}.`
        : `Add port ${address.port} to the Service, or name one of its ports in the configuration.`,
      command: editCommand(failure),
    },
  };
}

export const SERVICE_FAILURES: Explainers = {
  'service-missing': (failure) => {
    const { address, cluster, state, target } = failure;
    const namespace = address.type === 'service' ? address.namespace : '';
    const elsewhere = state.sight.get(SINGLE)?.elsewhere ?? [];
    const namespaceGone = cluster.namespace.size > 0 && !cluster.namespace.has(namespace);
    const also = [
      namespaceGone ? ', and neither does its namespace' : '',
      elsewhere.length > 0 ? `, but there is one of that name in ${list(elsewhere)}` : '',
    ];
    const leftover = target.conversion
      ? 'If the operator is gone for good, set spec.conversion.strategy to None. Keep the CRD: its objects would go with it.'
      : `If it was uninstalled, ${target.configuration} is a leftover and can be removed.`;
    return {
      step: 'service',
      summary: `The Service ${namespace}/${backendName(address)} does not exist${also.join('')}.`,
      fix:
        elsewhere.length > 0
          ? {
              text: `If that is the one meant, set the Service's namespace in ${target.configuration}.`,
              command: editCommand(failure),
            }
          : { text: `Reinstall what provided the Service. ${leftover}`, command: editCommand(failure) },
    };
  },

  'service-port-missing': servicePortMissing,

  'service-unsupported': ({ address, state }) => ({
    step: 'service',
    summary: state.service.get(SINGLE)?.externalName
      ? `The Service ${backendName(address)} is an ExternalName, which an API server with --enable-aggregator-routing cannot call.`
      : `The Service ${backendName(address)} is headless, which an API server can call only with --enable-aggregator-routing.`,
    fix: { text: "Use a Service with a cluster IP. Hookline cannot read the API server's flags: --routing tells it." },
  }),

  'no-ready-endpoints': (failure) => {
    const { why, observed, fix } = whyEmpty(failure);
    return {
      step: 'endpoints',
      summary: `${backendName(failure.address)} has no ready endpoints: ${why}.`,
      observed,
      fix,
    };
  },

  'service-unreachable': (failure) => ({
    step: 'service',
    summary: `The pods of ${backendName(failure.address)} answer, but its Service address does not lead to them.`,
    fix: {
      text: "For a second after pods change, this is kube-proxy catching up, and a drain hides it. If it lasts, check kube-proxy on Hookline's node and on the control plane.",
      command: kubectl(failure, '-n', 'kube-system', 'get', 'pods', '-o', 'wide', '-l', 'k8s-app=kube-proxy'),
    },
  }),
};

function whyEmpty(failure: Failure): { why: string; observed?: string; fix: Fix } {
  const { address, state } = failure;
  const service = state.service.get(SINGLE);
  const name = backendName(address);
  const act = (text: string, ...words: string[]): Fix => ({ text, command: kubectlIn(failure, ...words) });
  const slices = ['get', 'endpointslices', '-o', 'yaml', '-l', `kubernetes.io/service-name=${name}`];
  if (!service?.selector) {
    return {
      why: 'the Service has no selector, and no EndpointSlice gives a ready address under the name of its port',
      fix: act('Mend whatever writes its EndpointSlices. Their port name must equal that in the Service.', ...slices),
    };
  }
  const selector = formatLabels(service.selector);
  if (state.sight.get(SINGLE)?.denied.some(({ resource }) => resource === 'pods')) {
    return {
      why: 'Hookline may not list its pods to say why',
      fix: act('Look at its pods.', 'get', 'pods', '-l', selector),
    };
  }

  const pods = [...state.pod.values()].filter(({ terminating }) => !terminating);
  const workloads = [...state.workload.values()];
  const [pod] = pods;
  if (!pod) {
    const refused = workloads.find((workload) => workload.failure);
    if (refused) {
      return {
        why: `${ownerKey(refused)} is not allowed to create pods`,
        observed: refused.failure,
        fix: act(
          'Lift what refuses the pods: a quota, a policy or a webhook.',
          'get',
          'events',
          '--field-selector=reason=FailedCreate',
        ),
      };
    }
    const [workload] = workloads;
    if (workload && workloads.every(({ desired }) => desired === 0)) {
      return workload.kind === 'DaemonSet'
        ? {
            why: `${ownerKey(workload)} fits no node`,
            fix: act('Check its node selector and tolerations.', 'describe', ownerKey(workload)),
          }
        : {
            why: `${ownerKey(workload)} is scaled to zero`,
            fix: act('Scale it up.', 'scale', ownerKey(workload), '--replicas=2'),
          };
    }
    return workload
      ? {
          why: `${ownerKey(workload)} has no pod running yet`,
          fix: act('Wait for its new pods.', 'rollout', 'status', ownerKey(workload)),
        }
      : {
          why: `the Service's selector matches no pod`,
          observed: `No pod has the labels ${selector}.`,
          fix: act(
            "Make the selector agree with the pods' labels, or reinstall the workload.",
            'get',
            'pods',
            '--show-labels',
          ),
        };
  }

  const targetPort = service.ports.find(({ port }) => port === address.port)?.targetPort;
  if (pods.every(({ containers }) => resolvePort(targetPort, containers) === undefined)) {
    const named = pods
      .flatMap(({ containers }) => containers)
      .flatMap(({ ports }) => ports.flatMap((port) => port.name ?? []));
    return {
      why: `no pod has a port named "${targetPort}"`,
      observed: `The Service's targetPort is "${targetPort}". The pods name ${list(named, 5) || 'no port'}.`,
      fix: act("Make the Service's targetPort agree with the container's port.", 'edit', 'service', name),
    };
  }

  const troubled = pods.find(({ problem }) => problem);
  if (troubled?.problem) {
    const { reason, message } = troubled.problem;
    const observed = `${troubled.name}: ${reason}${message && `: ${message}`}`;
    const describe = ['describe', 'pod', troubled.name];
    if (reason === 'Unschedulable') {
      return {
        why: 'its pods cannot be scheduled',
        observed,
        fix: act('Make room, or loosen what the pod asks for.', ...describe),
      };
    }
    if (/Image/.test(reason)) {
      return {
        why: 'its image cannot be pulled',
        observed,
        fix: act("Mend the image's name or the pull credentials.", ...describe),
      };
    }
    return reason === 'CrashLoopBackOff'
      ? {
          why: 'its pods are crashing',
          observed,
          fix: act('Read why it exits.', 'logs', troubled.name, '--all-containers', '--tail=50'),
        }
      : { why: 'its containers cannot start', observed, fix: act('Supply what the container lacks.', ...describe) };
  }

  const event = [...state.event.values()].findLast(({ object }) => pods.some((each) => each.name === object));
  const look = act('See what holds the pod back.', 'describe', 'pod', event?.object ?? pod.name);
  if (event) return { why: 'its pods fail their probes', observed: `${event.object}: ${event.message}`, fix: look };
  if (pod.reached.ready !== undefined) {
    return {
      why: 'its pods are Ready, and the EndpointSlices do not list them yet',
      fix: act('If this lasts, check the controller manager.', ...slices),
    };
  }
  return {
    why: pod.reached.started === undefined ? 'its pods are still starting' : 'its pods are not Ready',
    observed: `${pod.name} is not Ready.`,
    fix: look,
  };
}
