import { isSlow } from '../../health/judgement';
import { isFailing } from '../../model/finding';
import { count, duration, MINUTE } from '../../text';
import type { TargetRule } from '../rule';

const WINDOW_MS = 10 * MINUTE;
/** One slow read may be one slow call. */
const READS = 2;

export const slowHandler: TargetRule = ({ history, state, now }, { target, health }) => {
  const calls = state.calls.get(target.id);
  if (!calls?.slowMs || !isSlow(calls, target) || isFailing(health.status)) return [];
  const reads = history.facts.tables.calls.get(target.id)?.between(now - WINDOW_MS, now) ?? [];
  if (reads.filter(({ value }) => isSlow(value, target)).length < READS) return [];
  const outcome = target.admission?.failurePolicy === 'Ignore' ? 'pass unchecked' : 'fail';
  return [
    {
      code: 'slow-handler',
      severity: 'warning',
      step: 'handler',
      summary: `${target.name} is slow for its timeout of ${target.timeoutSeconds} s.`,
      observed: `Of the last ${count(calls.total, 'call')} that the API server counted, the slowest in a hundred took over ${duration(calls.slowMs.above)}.`,
      consequence: `Each request that it matches waits for it. Those that reach the timeout ${outcome}.`,
      fix: {
        text: 'Find what the handler waits for, and whether its CPU limit throttles it. Narrow its rules to what it needs.',
      },
    },
  ];
};
