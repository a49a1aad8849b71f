import { resolvePort } from '../../health/endpoints';
import { SINGLE } from '../../model/facts';
import type { Fix } from '../../model/finding';
import { formatLabels } from '../../model/selector';
import { backendName } from '../../model/target';
import { ownerKey, type Workload } from '../../model/workload';
import { list } from '../../text';
import { kubectlIn } from '../rule';
import type { Failure } from './explanation';

/** The words of the API server's admission plugins, as a ReplicaSet reports them. */
const REFUSALS: [RegExp, why: string, fix: string][] = [
  [/failed calling webhook "([^"]+)"/, 'the failing webhook $1 blocks its pods', 'Mend or bypass $1 first.'],
  [
    /admission webhook "([^"]+)" denied/,
    'the webhook $1 denies its pods',
    'Meet the policy of $1, or exempt these pods.',
  ],
  [/serviceaccount "([^"]+)" not found/, 'its ServiceAccount does not exist', 'Create the ServiceAccount $1.'],
  [/(?:exceeded|failed) quota: ([^,:]+)/, 'a quota refuses its pods', 'Raise the quota $1, or make the pods fit it.'],
  [
    /violates PodSecurity "([^"]+)"/,
    'Pod Security refuses its pods',
    'Make the pods meet $1, or relabel the namespace.',
  ],
];

function refusalOf(message: string): { why: string; text: string } {
  for (const [pattern, why, text] of REFUSALS) {
    const found = pattern.exec(message)?.[0];
    if (found) return { why: found.replace(pattern, why), text: found.replace(pattern, text) };
  }
  return { why: 'it is not allowed to create pods', text: 'Lift what refuses the pods.' };
}

/** Why no endpoint is in rotation. `cause` says it without the workload's name, so that backends can share it. */
export function whyEmpty(failure: Failure): { why: string; cause?: string; observed?: string; fix: Fix } {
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
      const { why, text } = refusalOf(refused.failure ?? '');
      return {
        why,
        observed: `${ownerKey(refused)}: ${refused.failure}`,
        fix: act(text, 'get', 'events', '--field-selector=reason=FailedCreate'),
      };
    }
    const [workload] = workloads;
    const about = (owner: Workload, words: string): { why: string; cause: string } => ({
      why: `${ownerKey(owner)} ${words}`,
      cause: `its workload ${words}`,
    });
    if (workload && workloads.every(({ desired }) => desired === 0)) {
      return workload.kind === 'DaemonSet'
        ? {
            ...about(workload, 'fits no node'),
            fix: act('Check its node selector and tolerations.', 'describe', ownerKey(workload)),
          }
        : {
            ...about(workload, 'is scaled to zero'),
            fix: act('Scale it up.', 'scale', ownerKey(workload), '--replicas=2'),
          };
    }
    return workload
      ? {
          ...about(workload, 'has no pod running yet'),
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
