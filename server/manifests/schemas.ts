import { z } from 'zod';

// No API server has validated a manifest. These check the fields that we read, by its rules, and drop the rest.

/** YAML gives null for a key with nothing after it, which Kubernetes takes as unset. */
function unset<Schema extends z.ZodType>(schema: Schema): z.ZodOptional<z.ZodPreprocess<z.ZodOptional<Schema>>> {
  return z.preprocess((value) => value ?? undefined, schema.optional()).optional();
}

const Name = z.string().min(1);
const DnsLabel = z
  .string()
  .regex(/^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/, 'it must be at most 63 lower-case letters, digits and hyphens');
const Texts = z.array(z.string());
const TextMap = z.record(
  z.string(),
  z
    .string()
    .nullable()
    .transform((text) => text ?? ''),
);
const Port = z.int().min(1).max(65535);
const NumberOrName = z.union([z.int().min(0), z.string()], 'expected a whole number or a string');
const Count = z.int().min(0);

const Selector = z.object({
  matchLabels: unset(TextMap),
  matchExpressions: unset(
    z.array(
      z
        .object({ key: Name, operator: z.enum(['In', 'NotIn', 'Exists', 'DoesNotExist']), values: unset(Texts) })
        .refine(({ operator, values = [] }) => operator.endsWith('In') === values.length > 0, {
          path: ['values'],
          error: 'In and NotIn need values, and the other operators take none',
        }),
    ),
  ),
});

const metadata = z.object({
  name: Name,
  namespace: unset(z.string()),
  labels: unset(TextMap),
  annotations: unset(TextMap),
});

const service = z.object({ namespace: Name, name: Name, port: unset(Port), path: unset(z.string()) });
const caBundle = unset(z.string());
const clientConfig = z
  .object({ service: unset(service), url: unset(z.string().startsWith('https://')), caBundle })
  .refine(({ service, url }) => !service !== !url, 'it needs either a service or a url');

const Webhook = z.object({
  name: Name,
  clientConfig,
  admissionReviewVersions: Texts.min(1),
  sideEffects: z.enum(['None', 'NoneOnDryRun', 'Some', 'Unknown']),
  failurePolicy: unset(z.enum(['Fail', 'Ignore'])),
  matchPolicy: unset(z.enum(['Equivalent', 'Exact'])),
  reinvocationPolicy: unset(z.enum(['Never', 'IfNeeded'])),
  timeoutSeconds: unset(z.int().min(1).max(30)),
  namespaceSelector: unset(Selector),
  objectSelector: unset(Selector),
  matchConditions: unset(z.array(z.object({ name: Name, expression: Name })).max(64)),
  rules: unset(
    z.array(
      z.object({
        operations: z.array(z.enum(['CREATE', 'UPDATE', 'DELETE', 'CONNECT', '*'])).min(1),
        apiGroups: z
          .array(
            z
              .string()
              .nullable()
              .transform((group) => group ?? ''),
          )
          .min(1),
        apiVersions: Texts.min(1),
        resources: Texts.min(1),
        scope: unset(z.enum(['Cluster', 'Namespaced', '*'])),
      }),
    ),
  ),
});

export const WebhookConfiguration = z.object({
  metadata,
  webhooks: unset(
    z
      .array(Webhook)
      .refine((all) => new Set(all.map(({ name }) => name)).size === all.length, 'two webhooks have one name'),
  ),
});

export const Crd = z.object({
  metadata,
  spec: z.object({
    group: Name,
    scope: z.enum(['Cluster', 'Namespaced']),
    names: z.object({ plural: Name, kind: Name }),
    versions: z.array(
      z.object({ name: Name, served: z.boolean().default(false), storage: z.boolean().default(false) }),
    ),
    conversion: unset(
      z.object({
        strategy: z.enum(['None', 'Webhook']),
        webhook: unset(z.object({ clientConfig: unset(clientConfig), conversionReviewVersions: Texts })),
      }),
    ),
  }),
  status: unset(z.object({ storedVersions: unset(Texts) })),
});

export const ApiService = z.object({
  metadata,
  spec: z.object({
    group: unset(z.string()),
    version: Name,
    service: unset(service),
    caBundle,
    insecureSkipTLSVerify: unset(z.boolean()),
    groupPriorityMinimum: z.int(),
    versionPriority: z.int(),
  }),
});

export const Namespace = z.object({ metadata: metadata.extend({ name: DnsLabel }) });

export const Service = z.object({
  metadata: metadata.extend({ name: DnsLabel }),
  spec: z.object({
    type: unset(z.string()),
    clusterIP: unset(z.string()),
    externalName: unset(z.string()),
    selector: unset(TextMap),
    ports: unset(
      z.array(
        z.object({ name: unset(z.string()), port: Port, targetPort: unset(NumberOrName), protocol: unset(z.string()) }),
      ),
    ),
  }),
});

const Probe = z.object({
  httpGet: unset(z.object({ port: NumberOrName, path: unset(z.string()), scheme: unset(z.string()) })),
  tcpSocket: unset(z.object({ port: NumberOrName })),
  grpc: unset(z.object({ port: Port })),
  initialDelaySeconds: unset(Count),
  periodSeconds: unset(Count),
  timeoutSeconds: unset(Count),
  failureThreshold: unset(Count),
});

const Container = z.object({
  name: Name,
  ports: unset(z.array(z.object({ name: unset(z.string()), containerPort: Port }))),
  readinessProbe: unset(Probe),
  startupProbe: unset(Probe),
  livenessProbe: unset(Probe),
  lifecycle: unset(z.object({ preStop: unset(z.object({})) })),
});

const Strategy = z.object({
  type: unset(z.enum(['RollingUpdate', 'Recreate', 'OnDelete'])),
  rollingUpdate: unset(z.object({ maxUnavailable: unset(NumberOrName), maxSurge: unset(NumberOrName) })),
});

/** A Deployment, a StatefulSet or a DaemonSet. */
export const Workload = z.object({
  metadata,
  spec: z.object({
    selector: Selector,
    replicas: unset(Count),
    strategy: unset(Strategy),
    updateStrategy: unset(Strategy),
    template: z.object({
      metadata: unset(z.object({ labels: unset(TextMap) })),
      spec: z.object({ containers: z.array(Container), terminationGracePeriodSeconds: unset(Count) }),
    }),
  }),
});

export const Budget = z.object({ metadata, spec: z.object({ selector: unset(Selector) }) });

export const Autoscaler = z.object({
  metadata,
  spec: z.object({ scaleTargetRef: z.object({ kind: Name, name: Name }), minReplicas: unset(Count) }),
});
