import { matchRequest } from '../../match/match';
import { type AdmissionRequest, CREATE_POD } from '../../match/request';
import { list } from '../../text';
import { editCommand } from '../failures/service';
import type { SetupRule } from '../rule';
import { webhookFix, withoutNamespaces } from '../webhook-patches';

/** The default --leader-elect-renew-deadline of the controller manager and the scheduler, and the kubelet's timeout. */
const LEASE_PATIENCE_SECONDS = 10;

interface Vital {
  what: string;
  harm: string;
  request: AdmissionRequest;
}

// With no labels, so that a webhook for which objects must opt in is not blamed.
const NODE = { labels: {}, user: { groups: ['system:nodes', 'system:authenticated'] } };
const LEASE = {
  operation: 'UPDATE',
  group: 'coordination.k8s.io',
  version: 'v1',
  resource: 'leases',
  labels: {},
} as const;
const CREATE = { operation: 'CREATE', version: 'v1', labels: {} } as const;

const VITALS: Vital[] = [
  {
    what: 'leases',
    harm: 'the scheduler and the controllers lose their leadership',
    request: { ...LEASE, namespace: 'kube-system' },
  },
  { what: 'leases', harm: 'nodes miss their heartbeats', request: { ...LEASE, ...NODE, namespace: 'kube-node-lease' } },
  { what: 'nodes', harm: 'new nodes cannot join', request: { ...CREATE, ...NODE, group: '', resource: 'nodes' } },
  {
    what: 'nodes',
    harm: 'nodes cannot report their status',
    request: { ...NODE, operation: 'UPDATE', group: '', version: 'v1', resource: 'nodes', subresource: 'status' },
  },
  {
    what: 'access reviews',
    harm: 'kubelets and aggregated APIs cannot authorize their callers',
    request: { ...CREATE, group: 'authorization.k8s.io', resource: 'subjectaccessreviews' },
  },
  {
    what: 'token reviews',
    harm: 'kubelets and aggregated APIs cannot authenticate their callers',
    request: { ...CREATE, group: 'authentication.k8s.io', resource: 'tokenreviews' },
  },
  {
    what: "kube-system's pods",
    harm: 'DNS and network pods cannot be replaced',
    request: { ...CREATE_POD, labels: {}, namespace: 'kube-system' },
  },
];

export const interceptsSystem: SetupRule = (backend, target) => {
  const closed = target.admission?.failurePolicy === 'Fail';
  const long = target.timeoutSeconds >= LEASE_PATIENCE_SECONDS;
  // A pod that waits out a short timeout is hardly late.
  const matches = VITALS.filter(({ request }) => closed || long || request.resource !== 'pods')
    .map((vital) => ({ ...vital, ...matchRequest(target, vital.request, backend.cluster) }))
    .filter(({ verdict }) => verdict !== 'no');
  if (matches.length === 0) return [];
  const sure = matches.filter(({ verdict }) => verdict === 'yes');
  const taken = sure.length > 0 ? sure : matches;
  const harmed = closed ? taken : taken.filter(({ what }) => what === 'leases' && long);
  const namespaces = [...new Set(taken.flatMap(({ request }) => request.namespace ?? []))];
  const unplaced = taken.filter(({ request }) => !request.namespace).map(({ what }) => what);
  const advice = [
    ...(namespaces.length > 0 ? [`Keep it out of ${list(namespaces)}.`] : []),
    ...(unplaced.length > 0
      ? [`Leave out ${list(unplaced)} by narrower rules or a matchCondition: no namespaceSelector spares them.`]
      : []),
  ].join(' ');
  const doubt = sure.length > 0 ? '' : ` It depends on ${list(matches.flatMap(({ reasons }) => reasons))}.`;
  return [
    {
      code: 'intercepts-system',
      severity: sure.length > 0 && harmed.length > 0 ? 'warning' : 'advice',
      step: 'configuration',
      summary: `${target.name} ${sure.length > 0 ? 'intercepts' : 'may intercept'} ${list(
        taken.map(({ what }) => what),
        5,
      )}.`,
      observed: `failurePolicy: ${target.admission?.failurePolicy}, timeoutSeconds: ${target.timeoutSeconds}.${doubt}`,
      consequence:
        harmed.length > 0
          ? `While it ${closed ? 'is down' : 'hangs'}, ${list(
              harmed.map(({ harm }) => harm),
              2,
            )}.`.replace(/ more\.$/, ' more things fail.')
          : `While it hangs, each of these requests waits ${target.timeoutSeconds} s.`,
      fix:
        namespaces.length > 0
          ? webhookFix(backend, target, advice, withoutNamespaces(target, namespaces))
          : { text: advice, command: editCommand({ cluster: backend.cluster, target }) },
    },
  ];
};
