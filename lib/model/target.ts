import { z } from 'zod';
import { Bundle } from './certificate';
import { LabelSelector } from './selector';

export const TargetKind = z.enum(['validating', 'mutating', 'conversion', 'apiservice']);
export type TargetKind = z.infer<typeof TargetKind>;

export const Address = z.discriminatedUnion('type', [
  z.object({ type: z.literal('service'), namespace: z.string(), name: z.string(), port: z.number() }),
  z.object({ type: z.literal('url'), host: z.string(), port: z.number() }),
]);
export type Address = z.infer<typeof Address>;
export type ServiceAddress = Extract<Address, { type: 'service' }>;

/** Who writes an object, as far as its metadata tells. */
export const Provenance = z.object({
  /** The field manager that wrote last, status aside. */
  manager: z.string().optional(),
  /** When it did, by the API server's clock, in whole seconds. */
  writtenAt: z.number().optional(),
  /** The managers of two fields that others than the deployer tend to write. */
  owners: z.object({ caBundle: z.string().optional(), replicas: z.string().optional() }).optional(),
  /** What would put the object back after an edit, such as "Helm release cert-manager". */
  deployer: z.string().optional(),
});
export type Provenance = z.infer<typeof Provenance>;

export const Rule = z.object({
  operations: z.array(z.string()),
  apiGroups: z.array(z.string()),
  apiVersions: z.array(z.string()),
  resources: z.array(z.string()),
  scope: z.string(),
});
export type Rule = z.infer<typeof Rule>;

export const Admission = z.object({
  /** Its position in the configuration's list of webhooks. */
  index: z.number(),
  failurePolicy: z.enum(['Fail', 'Ignore']),
  sideEffects: z.string(),
  matchPolicy: z.string(),
  reinvocationPolicy: z.string().optional(),
  rules: z.array(Rule),
  namespaceSelector: LabelSelector,
  objectSelector: LabelSelector,
  matchConditions: z.array(z.object({ name: z.string(), expression: z.string() })),
});
export type Admission = z.infer<typeof Admission>;

export const Conversion = z.object({
  group: z.string(),
  plural: z.string(),
  kind: z.string(),
  servedVersions: z.array(z.string()),
  storageVersion: z.string(),
  storedVersions: z.array(z.string()),
});
export type Conversion = z.infer<typeof Conversion>;

export const AggregatedApi = z.object({
  group: z.string(),
  version: z.string(),
  /** The Available condition: Kubernetes' claim. */
  available: z.object({ status: z.string(), reason: z.string(), message: z.string() }).optional(),
});
export type AggregatedApi = z.infer<typeof AggregatedApi>;

/** One thing that the API server calls. Exactly one of `admission`, `conversion` and `api` is set. */
export const Target = z.object({
  id: z.string(),
  kind: TargetKind,
  /** The object that declares it: a webhook configuration, a CRD or an APIService. */
  configuration: z.string(),
  /** The webhook's name, which is all that the API server's errors and metrics give. */
  name: z.string(),
  address: Address,
  path: z.string(),
  bundle: Bundle,
  timeoutSeconds: z.number(),
  reviewVersions: z.array(z.string()),
  /** What the annotations say should fill the bundle. */
  injector: z.string().optional(),
  /** Why no request can reach it, if so. */
  dormant: z.string().optional(),
  provenance: Provenance,
  admission: Admission.optional(),
  conversion: Conversion.optional(),
  api: AggregatedApi.optional(),
});
export type Target = z.infer<typeof Target>;

export function backendId(address: Address): string {
  return address.type === 'service'
    ? `service/${address.namespace}/${address.name}/${address.port}`
    : `url/${address.host}/${address.port}`;
}

export function backendName(address: Address): string {
  return address.type === 'service' ? address.name : hostAndPort(address.host, address.port);
}

export function hostAndPort(host: string, port: number): string {
  return host.includes(':') ? `[${host}]:${port}` : `${host}:${port}`;
}

/** The name that the certificate must carry, even behind an ExternalName (apiserver util/webhook/client.go). */
export function serverName(address: Address): string {
  return address.type === 'service' ? `${address.name}.${address.namespace}.svc` : address.host;
}

/** The resource that kubectl knows each kind's declaring object by. */
export const CONFIGURATION_RESOURCE: Record<TargetKind, string> = {
  validating: 'validatingwebhookconfiguration',
  mutating: 'mutatingwebhookconfiguration',
  conversion: 'customresourcedefinition',
  apiservice: 'apiservice',
};

/** Whether a request of our own is safe to send. Only configurations from before admissionregistration/v1 say no. */
export function takesRequests(target: Target): boolean {
  return !target.api && (!target.admission || target.admission.sideEffects.startsWith('None'));
}
