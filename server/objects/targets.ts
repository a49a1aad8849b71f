import type {
  V1APIService,
  V1CustomResourceDefinition,
  V1MutatingWebhookConfiguration,
  V1ObjectMeta,
} from '@kubernetes/client-node';
import type { Address, Target } from '@/lib/model/target';
import { describeBundle } from '@/server/certs/bundle';
import { provenanceOf, selectorOf } from './raw';

/** A target with the bundle's own bytes, which verifying needs and history does not. */
export interface Declared {
  target: Target;
  caBundle: string | undefined;
}

interface ClientConfig {
  url?: string;
  caBundle?: string;
  service?: { namespace?: string; name?: string; port?: number; path?: string };
}

const HTTPS_PORT = 443;
/** Neither can be configured: the first is the API server's, and the second a default of ours. */
const CONVERSION_TIMEOUT_SECONDS = 30;
const DISCOVERY_TIMEOUT_SECONDS = 10;

const INJECTORS: [RegExp, string][] = [
  [/^cert-manager\.io\/inject-/, "cert-manager's cainjector"],
  [/^service\.beta\.openshift\.io\/inject-cabundle$/, "OpenShift's service CA operator"],
];

function injectorOf({ annotations = {} }: V1ObjectMeta): string | undefined {
  for (const [pattern, name] of INJECTORS) {
    const found = Object.entries(annotations).find(([key]) => pattern.test(key));
    if (found) return found[1] === 'true' ? name : `${name} (from ${found[1]})`;
  }
  return undefined;
}

function destinationOf({ url, service }: ClientConfig): { address: Address; path: string } {
  if (service) {
    const { namespace = '', name = '', port = HTTPS_PORT, path } = service;
    return { address: { type: 'service', namespace, name, port }, path: path || '/' };
  }
  // Go takes a few URLs that the WHATWG parser does not. They keep their text as a host that nothing resolves.
  const parsed = URL.parse(url ?? '');
  const host = parsed?.hostname.replace(/^\[|\]$/g, '') ?? url ?? '';
  return { address: { type: 'url', host, port: Number(parsed?.port || HTTPS_PORT) }, path: parsed?.pathname ?? '/' };
}

type Particulars = Omit<Target, 'configuration' | 'address' | 'path' | 'bundle' | 'injector' | 'provenance'>;

function bundleField({ kind, name }: Particulars): string[] {
  if (kind === 'apiservice') return ['f:spec', 'f:caBundle'];
  const webhook =
    kind === 'conversion' ? ['f:spec', 'f:conversion', 'f:webhook'] : ['f:webhooks', `k:${JSON.stringify({ name })}`];
  return [...webhook, 'f:clientConfig', 'f:caBundle'];
}

function declare(metadata: V1ObjectMeta, client: ClientConfig, particulars: Particulars): Declared {
  const target: Target = {
    ...particulars,
    ...destinationOf(client),
    configuration: metadata.name ?? '',
    bundle: describeBundle(client.caBundle),
    injector: injectorOf(metadata),
    provenance: provenanceOf(metadata, { caBundle: bundleField(particulars) }),
  };
  return { target, caBundle: client.caBundle };
}

/** The defaults are Kubernetes' own, for manifests that no API server has filled in. */
export function admissionTargets(kind: 'validating' | 'mutating', raw: V1MutatingWebhookConfiguration): Declared[] {
  const { metadata = {}, webhooks } = raw;
  return (webhooks ?? []).map((webhook, index) =>
    declare(metadata, webhook.clientConfig, {
      id: `${kind}/${metadata.name}/${webhook.name}`,
      kind,
      name: webhook.name,
      timeoutSeconds: webhook.timeoutSeconds ?? 10,
      reviewVersions: webhook.admissionReviewVersions,
      admission: {
        index,
        failurePolicy: webhook.failurePolicy === 'Ignore' ? 'Ignore' : 'Fail',
        sideEffects: webhook.sideEffects,
        matchPolicy: webhook.matchPolicy ?? 'Equivalent',
        reinvocationPolicy: webhook.reinvocationPolicy,
        rules: (webhook.rules ?? []).map(
          ({ operations = [], apiGroups = [], apiVersions = [], resources = [], scope = '*' }) => ({
            operations,
            apiGroups,
            apiVersions,
            resources,
            scope,
          }),
        ),
        namespaceSelector: selectorOf(webhook.namespaceSelector),
        objectSelector: selectorOf(webhook.objectSelector),
        matchConditions: (webhook.matchConditions ?? []).map(({ name, expression }) => ({ name, expression })),
      },
    }),
  );
}

export function conversionTargets({ metadata = {}, spec, status }: V1CustomResourceDefinition): Declared[] {
  const webhook = spec.conversion?.strategy === 'Webhook' ? spec.conversion.webhook : undefined;
  if (!webhook?.clientConfig) return [];
  return [
    declare(metadata, webhook.clientConfig, {
      id: `conversion/${metadata.name}`,
      kind: 'conversion',
      name: metadata.name ?? '',
      timeoutSeconds: CONVERSION_TIMEOUT_SECONDS,
      reviewVersions: webhook.conversionReviewVersions,
      conversion: {
        group: spec.group,
        plural: spec.names.plural,
        kind: spec.names.kind,
        servedVersions: spec.versions.filter(({ served }) => served).map(({ name }) => name),
        storageVersion: spec.versions.find(({ storage }) => storage)?.name ?? '',
        storedVersions: status?.storedVersions ?? [],
      },
    }),
  ];
}

/** An APIService with no Service is served by the API server itself. */
export function apiServiceTargets({ metadata = {}, spec, status }: V1APIService): Declared[] {
  if (!spec?.service) return [];
  const { group = '', version = '' } = spec;
  const condition = status?.conditions?.find(({ type }) => type === 'Available');
  const declared = declare(
    metadata,
    { ...spec, service: { ...spec.service, path: `/apis/${group}/${version}` } },
    {
      id: `apiservice/${metadata.name}`,
      kind: 'apiservice',
      name: metadata.name ?? '',
      timeoutSeconds: DISCOVERY_TIMEOUT_SECONDS,
      reviewVersions: [],
      api: {
        group,
        version,
        available: condition && {
          status: condition.status,
          reason: condition.reason ?? '',
          message: condition.message ?? '',
        },
      },
    },
  );
  if (spec.insecureSkipTLSVerify) declared.target.bundle = { id: 'skipped', state: 'skipped', certificates: [] };
  return [declared];
}
