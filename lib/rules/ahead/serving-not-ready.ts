import { joinStretches } from '../../fold/series';
import { backendName } from '../../model/target';
import { duration, MINUTE, SECOND } from '../../text';
import { readinessOnPortFix, serverOf } from '../patches';
import { type BackendRule, kubectlIn } from '../rule';

/** A probe that gets 404 will never pass. Any other may be waiting for something that our probes do not see. */
const patienceFor = (message: string | undefined): number => (message?.endsWith('404') ? 3 * SECOND : 2 * MINUTE);

export const servingNotReady: BackendRule = (backend) => {
  const { state, history, now } = backend;
  for (const [key, pod] of state.pod) {
    if (pod.terminating || pod.reached.ready !== undefined) continue;
    const stretches = history.derived().lanes.get(key)?.between(0, now) ?? [];
    const last = joinStretches(stretches, (a, b) => a.does === b.does && a.says === b.says).at(-1);
    const event = [...state.event.values()].findLast(
      ({ object, reason }) => object === pod.name && reason === 'Unhealthy',
    );
    if (last?.value.does !== 'serving' || !event) continue;
    // If it served when we first looked, it may have done so since it started.
    const since = stretches.length === 1 ? Math.min(last.start, pod.reached.started ?? last.start) : last.start;
    if (now - since < patienceFor(event.message)) continue;
    const server = serverOf(backend, pod);
    const fixable = server && event.message.startsWith('Readiness') && event.message.endsWith('404');
    return [
      {
        code: 'serving-not-ready',
        severity: 'warning',
        step: 'endpoints',
        summary: `A pod of ${backendName(backend.address)} serves, but its probe keeps it out of rotation.`,
        observed: `${pod.name} has served for ${duration(now - since)} without being Ready. ${event.message}`,
        consequence: 'It gets no calls, and a rollout that waits for it never ends.',
        fix: fixable
          ? readinessOnPortFix(backend, server)
          : {
              text: "Check the probe's port, scheme and path.",
              command: kubectlIn(backend, 'describe', 'pod', pod.name),
            },
      },
    ];
  }
  return [];
};
