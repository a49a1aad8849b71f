import { resolvePort } from '../health/endpoints';
import { SINGLE } from '../model/facts';
import type { Finding } from '../model/finding';
import { backendName, type Target } from '../model/target';
import { ownerKey } from '../model/workload';
import { list, sentence, utc } from '../text';
import { impactOf } from './consequence';
import type { Described } from './failures/explanation';
import { servicePortMissing } from './failures/service';
import type { Setup } from './rule';

// The failures that a probe finds in a cluster, as far as manifests alone prove them.

type Fault = Described & { code: string; doubt?: string };

function bundleFault({ bundle, configuration, injector }: Target, now: number): Fault | undefined {
  // A placeholder is usual where something writes the real bundle at run time.
  if (injector) return undefined;
  const fix = {
    text: 'Set caBundle to the base64 of the PEM certificate of the CA. Leave it out if something injects it.',
  };
  if (bundle.state === 'invalid') {
    return {
      code: 'ca-bundle-invalid',
      step: 'configuration',
      summary: `The CA bundle of ${configuration} holds no certificate.`,
      observed: 'caBundle is set, and does not decode to a PEM certificate.',
      fix,
    };
  }
  const lastExpiry = bundle.certificates.reduce((last, { notAfter }) => Math.max(last, notAfter), -Infinity);
  if (bundle.state !== 'present' || lastExpiry >= now) return undefined;
  return {
    code: 'cert-expired',
    step: 'configuration',
    summary: `Every certificate in the CA bundle of ${configuration} has expired.`,
    observed: `The last one expired at ${utc(lastExpiry)}.`,
    fix,
  };
}

function routingFault(backend: Setup, target: Target): Fault | undefined {
  const { address, state } = backend;
  const service = state.service.get(SINGLE);
  if (!service || service.externalName) return undefined;
  const port = service.ports.find((each) => each.port === address.port);
  if (!port) return { code: 'service-port-missing', ...servicePortMissing({ ...backend, target }) };
  const workloads = [...state.workload.values()];
  if (workloads.length === 0) return undefined;
  const names = list(workloads.map(ownerKey));
  const empty = { code: 'no-ready-endpoints', step: 'endpoints' } as const;
  if (workloads.every(({ containers }) => resolvePort(port.targetPort, containers) === undefined)) {
    return {
      ...empty,
      summary: `${backendName(address)} would have no endpoints: ${names} has no port named "${port.targetPort}".`,
      observed: `The Service's targetPort is "${port.targetPort}".`,
      fix: { text: "Make the Service's targetPort agree with the container's port." },
      doubt: 'no sidecar brings that port',
    };
  }
  if (workloads.some(({ kind, desired }) => kind === 'DaemonSet' || desired > 0)) return undefined;
  return {
    ...empty,
    summary: `${backendName(address)} would have no endpoints: ${names} is scaled to zero.`,
    observed: 'replicas: 0',
    fix: { text: 'Run two replicas.' },
    doubt: 'nothing scales it up',
  };
}

function absentService({ address, state }: Setup): Finding[] {
  if (address.type !== 'service' || state.service.has(SINGLE)) return [];
  const elsewhere = state.sight.get(SINGLE)?.elsewhere ?? [];
  return [
    {
      code: 'service-missing',
      severity: elsewhere.length > 0 ? 'warning' : 'advice',
      step: 'service',
      summary: `The Service ${address.namespace}/${address.name} is not in these manifests.`,
      observed:
        elsewhere.length > 0 ? `They have one of that name in ${list(elsewhere)}.` : 'They have none of that name.',
      consequence: 'Its ports and pods were not checked. Unless it is installed some other way, every call fails.',
      fix: {
        text:
          elsewhere.length > 0
            ? 'If that is the one meant, correct the namespace.'
            : 'Lint its manifest together with this one.',
      },
    },
  ];
}

export function manifestFindings(backend: Setup, target: Target, now: number): Finding[] {
  if (target.dormant) return [];
  // Manifests do not tell how many namespaces there will be.
  const impact = (): string => impactOf(target, { ...backend.cluster, namespace: new Map() }, false);
  const faults = [bundleFault(target, now), routingFault(backend, target)].filter((fault) => fault !== undefined);
  return [
    ...faults.map(
      ({ doubt, ...fault }): Finding => ({
        ...fault,
        severity: doubt ? 'warning' : 'critical',
        consequence: sentence(`once it is applied, ${doubt ? `if ${doubt}, ` : ''}${impact()}`),
      }),
    ),
    ...absentService(backend),
  ];
}
