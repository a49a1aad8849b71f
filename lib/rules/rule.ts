import { stringify } from 'yaml';
import type { BackendHistory } from '../fold/backend-history';
import type { Judgement } from '../health/judgement';
import { type BackendState, type ClusterState, IN_CLUSTER, SINGLE } from '../model/facts';
import type { Finding, Fix } from '../model/finding';
import type { Address, Target } from '../model/target';
import type { Workload } from '../model/workload';
import { shell } from '../text';

/** A backend as it is configured. Manifests give this much, so rules that need no more also serve `lint`. */
export interface Setup {
  address: Address;
  state: BackendState;
  cluster: ClusterState;
  /** Those of every backend. */
  allTargets: readonly Target[];
  /** Those behind any backend, by its id. */
  workloadsOf(backend: string): Workload[];
}

/** A backend as it is seen to behave. */
export interface Observed extends Setup {
  now: number;
  history: BackendHistory;
}

export type BackendRule<Sees extends Setup = Observed> = (backend: Sees) => Finding[];
export type SetupRule = (backend: Setup, target: Target) => Finding[];
export type TargetRule = (backend: Observed, judgement: Judgement) => Finding[];

/** A command that acts on the cluster that was observed, whichever context is current where it is pasted. */
export function kubectl({ cluster }: Pick<Setup, 'cluster'>, ...words: string[]): string {
  const context = cluster.observer.get(SINGLE)?.context;
  return shell('kubectl', ...(context && context !== IN_CLUSTER ? [`--context=${context}`] : []), ...words);
}

export function kubectlIn(backend: Setup, ...words: string[]): string {
  return kubectl(backend, ...(backend.address.type === 'service' ? ['-n', backend.address.namespace] : []), ...words);
}

/** kubectl reads YAML 1.1, where an unquoted `on` is no string. */
export function asYaml(value: object): string {
  return stringify(value, { version: '1.1' });
}

/** The fix that makes one object. */
export function manifestFix(backend: Setup, text: string, manifest: object): Fix {
  const patch = asYaml(manifest);
  return { text, command: `${kubectlIn(backend, 'apply', '-f', '-')} <<'END'\n${patch}END`, patch };
}
