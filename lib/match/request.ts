import { z } from 'zod';
import type { ClusterState } from '../model/facts';
import type { Labels } from '../model/selector';

export const Operation = z.enum(['CREATE', 'UPDATE', 'DELETE', 'CONNECT']);
export type Operation = z.infer<typeof Operation>;

export interface Resource {
  group: string;
  version: string;
  /** The plural, as in a URL. */
  resource: string;
  subresource?: string;
}

/** A write to the API server. What is left out is not known, and makes "may" of whatever depends on it. */
export interface AdmissionRequest extends Resource {
  operation: Operation;
  /** Unset for a cluster-scoped object. A Namespace counts as one, and goes by `name`. */
  namespace?: string;
  name?: string;
  /** As the client sends it, before defaults and mutating webhooks. */
  object?: Record<string, unknown>;
  oldObject?: Record<string, unknown>;
  /** The object's labels, old and new, where no more is known of it. */
  labels?: Labels;
  user?: { username?: string; groups?: string[] };
  dryRun?: boolean;
}

/** What matching needs to know of a cluster. */
export type Surroundings = Pick<ClusterState, 'api' | 'namespace' | 'crd' | 'observer'>;

export type Verdict = 'yes' | 'no' | 'may';

export function all(verdicts: Verdict[]): Verdict {
  if (verdicts.includes('no')) return 'no';
  return verdicts.includes('may') ? 'may' : 'yes';
}

export function some(verdicts: Verdict[]): Verdict {
  if (verdicts.includes('yes')) return 'yes';
  return verdicts.includes('may') ? 'may' : 'no';
}

export function verdictOf(holds: boolean): Verdict {
  return holds ? 'yes' : 'no';
}

export function isNamespaceObject({ group, resource }: Pick<Resource, 'group' | 'resource'>): boolean {
  return group === '' && resource === 'namespaces';
}

export const CREATE_POD = { operation: 'CREATE', group: '', version: 'v1', resource: 'pods' } as const;
