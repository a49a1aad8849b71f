import type { Fault } from '../../health/answer';
import type { Finding } from '../../model/finding';
import { backendName, type Target } from '../../model/target';
import { count, list } from '../../text';
import { kubectlIn, type Observed } from '../rule';

/** One fault of one target, with the endpoints that show it. */
export interface Failure extends Observed {
  target: Target;
  fault: Fault;
  affected: { key: string; name: string; isPod: boolean }[];
  /** How many endpoints are in rotation. */
  total: number;
}

export type Described = Pick<Finding, 'step' | 'summary' | 'cause' | 'observed' | 'fix'>;
/** Without `observed`, the probes' own words stand. */
export type Explanation = Omit<Described, 'observed'> & { observed?: string };
export type Explainers<Code extends string = string> = Record<Code, (failure: Failure) => Explanation>;

/** "policy-webhook", or "policy-webhook (1 of 3 pods)". Always singular, so that one verb form fits. */
export function who({ address, affected, total }: Failure): string {
  const partial = affected.length > 0 && affected.length < total;
  const noun = affected.every(({ isPod }) => isPod) ? 'pod' : 'endpoint';
  return partial ? `${backendName(address)} (${affected.length} of ${count(total, noun)})` : backendName(address);
}

export function observedOn({ affected, fault }: Failure): string {
  return affected.length > 0 ? `${list(affected.map(({ name }) => name))}: ${fault.detail}` : fault.detail;
}

export function logsCommand(failure: Failure): string | undefined {
  const pod = failure.affected.find(({ isPod }) => isPod);
  return pod && kubectlIn(failure, 'logs', pod.name, '--all-containers', '--tail=50');
}
