import { z } from 'zod';
import { getOrCreate } from '@/lib/collections';
import { builtinApis } from '@/lib/match/builtin';
import type { ClusterFacts, Service } from '@/lib/model/facts';
import type { LabelSelector } from '@/lib/model/selector';
import type { Target } from '@/lib/model/target';
import { ownerKey, type Workload } from '@/lib/model/workload';
import { namespaceOf } from '@/server/objects/cluster';
import { budgetOf, serviceOf } from '@/server/objects/network';
import { admissionTargets, apiServiceTargets, conversionTargets, type Declared } from '@/server/objects/targets';
import { daemonSetOf, deploymentOf, statefulSetOf } from '@/server/objects/workloads';
import { UserError } from '@/server/user-error';
import type { Manifest } from './parse';
import * as schemas from './schemas';

export interface Place {
  file: string;
  line: number;
}

export interface Placed<Fact> extends Place {
  fact: Fact;
}

/** The key for objects that name no namespace, and so go wherever they are applied. */
export const UNSTATED = '';

interface Contents {
  services: Map<string, Placed<Service>>;
  workloads: Map<string, Placed<Workload>>;
  budgets: Map<string, { selector: LabelSelector }>;
  /** The least number of replicas that an autoscaler keeps, by the workload's key. */
  minimums: Map<string, number>;
}

const WORKLOADS = { Deployment: deploymentOf, StatefulSet: statefulSetOf, DaemonSet: daemonSetOf };

const KINDS_READ = [
  ...Object.keys(WORKLOADS),
  'ValidatingWebhookConfiguration',
  'MutatingWebhookConfiguration',
  'CustomResourceDefinition',
  'APIService',
  'Namespace',
  'Service',
  'PodDisruptionBudget',
  'HorizontalPodAutoscaler',
];

/** An unknown kind is passed over, so one that is only misspelt would be too. */
function refuseMisspeltKind({ object: { kind }, file, lineOf }: Manifest): void {
  const letters = kind
    .normalize('NFKC')
    .replace(/[^a-z0-9]/gi, '')
    .toLowerCase();
  const meant = KINDS_READ.find((each) => each.toLowerCase() === letters);
  if (meant && meant !== kind) throw new UserError(`${file}:${lineOf(['kind'])}: this kind must be spelt ${meant}.`);
}

function validate<Schema extends z.ZodType>(schema: Schema, { object, file, lineOf }: Manifest): z.output<Schema> {
  const { data, error } = schema.safeParse(object, {
    error: ({ input }) => (input === undefined ? 'it is missing' : undefined),
  });
  const [issue] = error?.issues ?? [];
  if (!issue) return data as z.output<Schema>;
  throw new UserError(
    `${file}:${lineOf(issue.path)}: ${object.kind} ${z.core.toDotPath(issue.path)}: ${issue.message}.`,
  );
}

/** What manifests say, in the form that the rules read. Kinds that no rule reads, Secrets among them, are dropped unread. */
export class Inventory {
  objects = 0;
  /** Overlays may declare one target several times, and each is judged. */
  readonly targets: Placed<Target>[] = [];
  readonly namespaces = new Map<string, ClusterFacts['namespace']>();
  readonly crds = new Map<string, ClusterFacts['crd']>();
  readonly apis = builtinApis();
  readonly contents = new Map<string, Contents>();

  add(manifest: Manifest): void {
    this.objects += 1;
    refuseMisspeltKind(manifest);
    const { object, file, line, lineOf } = manifest;
    const { apiVersion, kind } = object;
    const declare = (declared: Declared[], path: (index: number) => PropertyKey[]): void => {
      for (const [index, { target }] of declared.entries())
        this.targets.push({ file, line: lineOf(path(index)), fact: target });
    };
    const group = apiVersion.includes('/') ? apiVersion.split('/')[0] : '';
    const requireV1 = (): void => {
      if (apiVersion !== `${group}/v1`)
        throw new UserError(`${file}:${lineOf(['apiVersion'])}: Kubernetes serves ${kind} only as ${group}/v1.`);
    };

    switch (`${group}/${kind}`) {
      case 'admissionregistration.k8s.io/ValidatingWebhookConfiguration':
      case 'admissionregistration.k8s.io/MutatingWebhookConfiguration': {
        requireV1();
        const raw = validate(schemas.WebhookConfiguration, manifest);
        declare(admissionTargets(kind.startsWith('Mutating') ? 'mutating' : 'validating', raw), (index) => [
          'webhooks',
          index,
        ]);
        break;
      }
      case 'apiextensions.k8s.io/CustomResourceDefinition': {
        requireV1();
        const raw = validate(schemas.Crd, manifest);
        this.addCrd(raw);
        declare(conversionTargets(raw), () => ['spec', 'conversion']);
        break;
      }
      case 'apiregistration.k8s.io/APIService':
        requireV1();
        declare(apiServiceTargets(validate(schemas.ApiService, manifest)), () => ['spec']);
        break;
      case '/Namespace': {
        const { name, fact } = namespaceOf(validate(schemas.Namespace, manifest));
        this.namespaces.set(name, fact);
        break;
      }
      case '/Service': {
        const raw = validate(schemas.Service, manifest);
        this.in(raw.metadata).services.set(raw.metadata.name, { file, line, fact: serviceOf(raw).service });
        break;
      }
      case 'apps/Deployment':
      case 'apps/StatefulSet':
      case 'apps/DaemonSet': {
        const raw = validate(schemas.Workload, manifest);
        const workload = WORKLOADS[kind as keyof typeof WORKLOADS](raw);
        this.in(raw.metadata).workloads.set(ownerKey(workload), { file, line, fact: workload });
        break;
      }
      case 'policy/PodDisruptionBudget': {
        const raw = validate(schemas.Budget, manifest);
        const budget = budgetOf(raw);
        if (budget) this.in(raw.metadata).budgets.set(budget.name, { selector: budget.selector });
        break;
      }
      case 'autoscaling/HorizontalPodAutoscaler': {
        const { metadata, spec } = validate(schemas.Autoscaler, manifest);
        this.in(metadata).minimums.set(ownerKey(spec.scaleTargetRef), spec.minReplicas ?? 1);
        break;
      }
    }
  }

  private in({ namespace = UNSTATED }: { namespace?: string }): Contents {
    return getOrCreate(this.contents, namespace, () => ({
      services: new Map(),
      workloads: new Map(),
      budgets: new Map(),
      minimums: new Map(),
    }));
  }

  private addCrd({ metadata, spec }: z.output<typeof schemas.Crd>): void {
    this.crds.set(metadata.name, { established: true });
    const resource = {
      name: spec.names.plural,
      kind: spec.names.kind,
      namespaced: spec.scope === 'Namespaced',
      subresources: [],
    };
    for (const { name } of spec.versions.filter(({ served }) => served)) {
      getOrCreate(this.apis, `${spec.group}/${name}`, () => ({ stale: false, resources: [] })).resources.push(resource);
    }
  }
}
