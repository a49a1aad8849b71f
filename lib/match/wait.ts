import { sum } from '../collections';
import type { Target } from '../model/target';

/** For any create, update, patch or delete (apiserver endpoints/handlers/rest.go, requestTimeoutUpperBound). */
export const DEADLINE_SECONDS = 34;

/** The webhooks whose timeouts add up: mutating ones run in turn, and then validating ones all at once. */
export function slowestPath(targets: Target[]): Target[] {
  const validating = targets.filter(({ kind }) => kind === 'validating');
  const slowest = validating.toSorted((a, b) => b.timeoutSeconds - a.timeoutSeconds).slice(0, 1);
  return [...targets.filter(({ kind }) => kind === 'mutating'), ...slowest];
}

export function worstWaitSeconds(targets: Target[]): number {
  return sum(slowestPath(targets), ({ timeoutSeconds }) => timeoutSeconds);
}
