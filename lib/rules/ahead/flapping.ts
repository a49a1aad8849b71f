import { isFailing } from '../../model/finding';
import { backendName } from '../../model/target';
import { duration, list, MINUTE, SECOND } from '../../text';
import type { TargetRule } from '../rule';

const WINDOW_MS = 10 * MINUTE;
const TIMES = 3;
/** One bad moment shows as a burst of blips when probes land on good and bad pods in turn. */
const APART_MS = 5 * SECOND;

export const flapping: TargetRule = ({ history, now, address }, { target }) => {
  const stretches =
    history
      .derived()
      .health.get(target.id)
      ?.between(now - WINDOW_MS, now) ?? [];
  const failures = stretches.filter(({ value }) => isFailing(value.status));
  const bursts = failures.filter(({ start }, index) => start - (failures[index - 1]?.end ?? -Infinity) >= APART_MS);
  if (bursts.length < TIMES) return [];
  return [
    {
      code: 'flapping',
      severity: 'warning',
      step: 'endpoints',
      summary: `${backendName(address)} keeps failing and recovering.`,
      observed: `It failed ${bursts.length} separate times in ${duration(WINDOW_MS)}: ${list(failures.flatMap(({ value }) => value.code ?? []))}.`,
      consequence: 'Requests fail now and then, and pass when they are tried again.',
      fix: { text: 'Look on the timeline for what each failure coincides with: restarts, node changes or rollouts.' },
    },
  ];
};
