import { SINGLE } from '../../model/facts';
import type { Fix } from '../../model/finding';
import { backendName, CONFIGURATION_RESOURCE } from '../../model/target';
import { list } from '../../text';
import { kubectl, manifestFix } from '../rule';
import { webhookFix } from '../webhook-patches';
import { whyEmpty } from './empty';
import type { Described, Explainers, Failure } from './explanation';

export function editCommand(failure: Pick<Failure, 'cluster' | 'target'>): string {
  return kubectl(failure, 'edit', CONFIGURATION_RESOURCE[failure.target.kind], failure.target.configuration);
}

export function servicePortMissing(failure: Pick<Failure, 'address' | 'state' | 'cluster' | 'target'>): Described {
  const { address, state, target } = failure;
  const ports = state.service.get(SINGLE)?.ports ?? [];
  const confused = ports.find(({ targetPort }) => targetPort === address.port);
  const offered = list(
    ports.map(({ port }) => String(port)),
    5,
    'or',
  );
  const text = confused
    ? `${address.port} is the targetPort. The configuration must name the Service's own port, ${confused.port}.`
    : `Add port ${address.port} to the Service, or name one of its ports in the configuration.`;
  const meant = confused ?? (ports.length === 1 ? ports[0] : undefined);
  return {
    step: 'service',
    summary: `The Service ${backendName(address)} has no port ${address.port}.`,
    observed: `The configuration asks for port ${address.port}. The Service offers ${offered || 'no TCP port'}.`,
    fix:
      meant && target.admission
        ? webhookFix(failure, target, text, { clientConfig: { service: { port: meant.port } } })
        : { text, command: editCommand(failure) },
  };
}

function missingServiceFix(failure: Failure, elsewhere: string[]): Fix {
  const { address, cluster, history, now, target } = failure;
  const [namespace, ...others] = elsewhere;
  const lost = history.facts.tables.service.get(SINGLE)?.lastKnown(now);
  const leftover = target.conversion
    ? 'If the operator is gone for good, set spec.conversion.strategy to None. Keep the CRD: its objects would go with it.'
    : `If it was uninstalled, ${target.configuration} is a leftover and can be removed.`;
  // One made by hand would stand in its deployer's way.
  const deployer = lost?.provenance?.deployer;
  if (lost?.selector && !deployer && address.type === 'service' && cluster.namespace.has(address.namespace)) {
    const ports = lost.ports.map(({ name, ...port }) => (name ? { name, ...port } : port));
    const spec = { clusterIP: lost.clusterIp === 'None' ? 'None' : undefined, selector: lost.selector, ports };
    const metadata = { name: address.name, namespace: address.namespace };
    const text = `If it was deleted by mistake, this makes it again with its selector and TCP ports. ${leftover}`;
    return manifestFix(failure, text, { apiVersion: 'v1', kind: 'Service', metadata, spec });
  }
  if (lost || !namespace)
    return { text: `Reinstall ${deployer ?? 'what provided the Service'}. ${leftover}`, command: editCommand(failure) };
  const text = `If that is the one meant, set the Service's namespace in ${target.configuration}.`;
  return target.admission && others.length === 0
    ? webhookFix(failure, target, text, { clientConfig: { service: { namespace } } })
    : { text, command: editCommand(failure) };
}

export const SERVICE_FAILURES: Explainers = {
  'service-missing': (failure) => {
    const { address, cluster, state } = failure;
    const namespace = address.type === 'service' ? address.namespace : '';
    const elsewhere = state.sight.get(SINGLE)?.elsewhere ?? [];
    const namespaceGone = cluster.namespace.size > 0 && !cluster.namespace.has(namespace);
    const also = [
      namespaceGone ? ', and neither does its namespace' : '',
      elsewhere.length > 0 ? `, but there is one of that name in ${list(elsewhere)}` : '',
    ];
    return {
      step: 'service',
      summary: `The Service ${namespace}/${backendName(address)} does not exist${also.join('')}.`,
      fix: missingServiceFix(failure, elsewhere),
    };
  },

  'service-port-missing': servicePortMissing,

  'service-unsupported': ({ address, state }) => ({
    step: 'service',
    summary: state.service.get(SINGLE)?.externalName
      ? `The Service ${backendName(address)} is an ExternalName, which an API server with --enable-aggregator-routing cannot call.`
      : `The Service ${backendName(address)} is headless, which an API server can call only with --enable-aggregator-routing.`,
    fix: { text: 'Use a Service with a cluster IP.' },
  }),

  'no-ready-endpoints': (failure) => {
    const { why, cause = why, observed, fix } = whyEmpty(failure);
    return {
      step: 'endpoints',
      summary: `${backendName(failure.address)} has no ready endpoints: ${why}.`,
      cause,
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
