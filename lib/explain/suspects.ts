import { isHang } from '../health/judgement';
import { isFailing } from '../model/finding';
import { accountsFor, type Sighting } from './evidence';
import type { Clue } from './parse';

export interface Suspicion {
  /** From zero: nothing speaks against it but that it could. */
  weight: number;
  reason: string;
}

/** How far a target is to be suspected of an error that names nothing. Undefined if it cannot be the cause. */
export function suspicionOf(clue: Clue, { report: { target, health, findings } }: Sighting): Suspicion | undefined {
  const failing = isFailing(health.status);
  const has = (code: string): boolean => findings.some((finding) => finding.code === code);
  if (clue.subject.type === 'some-api') {
    if (failing)
      return { weight: accountsFor(clue, health.code) ? 3 : 2, reason: 'It is an aggregated API, and it fails.' };
    if (has('discovery-stale')) return { weight: 1, reason: 'It is an aggregated API whose discovery is stale.' };
    return health.status === 'unknown' ? { weight: 0, reason: 'Hookline cannot see whether it serves.' } : undefined;
  }
  const wait = `holds a request for up to ${target.timeoutSeconds} s`;
  const silent = target.admission?.failurePolicy === 'Ignore' ? ' It fails open, so no error names it.' : '';
  if (failing && health.counted)
    return { weight: 3, reason: `The API server counts its calls failing, and it ${wait}.${silent}` };
  if (failing) return isHang(health) ? { weight: 4, reason: `It does not answer, and ${wait}.${silent}` } : undefined;
  if (has('slow-handler')) return { weight: 2, reason: `Real calls to it are slow, and it ${wait}.` };
  if (has('timeout-budget'))
    return { weight: 1, reason: `With the webhooks beside it, it can outlast a request. It ${wait}.` };
  const unseen = health.status === 'unknown' ? 'Hookline cannot test it' : 'No fault was seen';
  return { weight: 0, reason: `${unseen}, but it ${wait}.${silent}` };
}
