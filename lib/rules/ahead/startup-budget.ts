import { maxBy } from '../../collections';
import { backendName } from '../../model/target';
import { startupOf } from '../../rollout/startup';
import { duration, SECOND } from '../../text';
import type { Budget } from '../../wire/timeline';
import { containerFix, serverOf } from '../patches';
import type { BackendRule } from '../rule';

const MOST = 0.8;

export function describeBudget({ minMs, maxMs }: Omit<Budget, 'probe'>): string {
  return minMs === maxMs ? duration(minMs) : `${duration(minMs)} to ${duration(maxMs)}`;
}

export const startupBudget: BackendRule = (backend) => {
  const { state, history, now } = backend;
  const pods = [...state.pod].flatMap(([key, pod]) => {
    const { usedMs = 0, budget } = startupOf(history, history.derived(), key, now);
    const killed = [...state.event.values()].some(
      ({ object, message }) => object === pod.name && message.includes('failed startup probe'),
    );
    // Liveness bounds a start only if it fails during it, and one that passes early bounds nothing.
    const tight = budget?.probe === 'startup' && usedMs > MOST * budget.minMs && usedMs <= budget.maxMs + 2 * SECOND;
    return budget && (killed || tight) ? [{ pod, usedMs, budget, killed }] : [];
  });
  const worst = maxBy(pods, ({ killed, usedMs }) => (killed ? Infinity : usedMs));
  if (!worst) return [];
  const { pod, usedMs, budget, killed } = worst;
  const server = serverOf(backend, pod);
  const seconds = Math.max(60, Math.ceil((3 * Math.max(usedMs, budget.maxMs)) / SECOND));
  const startupProbe = { periodSeconds: 3, timeoutSeconds: 3, failureThreshold: Math.ceil(seconds / 3) };
  const text = `Give it ${3 * startupProbe.failureThreshold} s to start.`;
  const name = backendName(backend.address);
  return [
    {
      code: 'startup-budget',
      severity: 'warning',
      step: 'endpoints',
      summary: killed
        ? `A pod of ${name} was killed because its startup budget ran out.`
        : `The pods of ${name} use most of their startup budget.`,
      observed: `${pod.name} ${killed ? 'did not start within' : `took ${duration(usedMs)} of`} its budget of ${describeBudget(budget)}.`,
      consequence: 'A pod that starts slowly is killed and starts over, and may never become Ready.',
      fix: server?.container.startup ? containerFix(backend, server, text, { startupProbe }) : { text },
    },
  ];
};
