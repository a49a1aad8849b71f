import { groupBy } from '../../collections';
import type { Fault } from '../../health/answer';
import { healthIfCalled, type Judgement } from '../../health/judgement';
import { laneName } from '../../health/lanes';
import { type Finding, isBlindSpot, isFailing } from '../../model/finding';
import { sentence } from '../../text';
import { asItFails, impactOf } from '../consequence';
import type { Observed, TargetRule } from '../rule';
import { BLIND_SPOTS } from './blind';
import { CONNECTION_FAILURES } from './connection';
import { type Explainers, type Failure, observedOn } from './explanation';
import { HANDLER_FAILURES } from './handler';
import { SERVICE_FAILURES } from './service';
import { TLS_FAILURES } from './tls';

const FAILURES: Explainers = { ...SERVICE_FAILURES, ...CONNECTION_FAILURES, ...TLS_FAILURES, ...HANDLER_FAILURES };

/** The root cause of a target's status, and then any other fault among its endpoints. */
export const failures: TargetRule = (backend, judgement) => {
  const { target, answers } = judgement;
  if (target.dormant && !target.conversion) return [];
  const health = target.dormant ? healthIfCalled(backend.state, target, answers) : judgement.health;
  if (!health.code) return [];
  const faults = faultsOf(backend, judgement, { code: health.code, detail: health.detail ?? '' });

  return faults.flatMap((failure): Finding[] => {
    const { code } = failure.fault;
    const explanation = (isBlindSpot(code) ? BLIND_SPOTS[code] : FAILURES[code])?.(failure);
    if (!explanation) return [];
    const finding = { code, ...explanation, observed: explanation.observed ?? observedOn(failure) };
    if (isBlindSpot(code)) {
      return target.dormant ? [] : [{ ...finding, severity: 'advice', consequence: 'A failure here would go unseen.' }];
    }
    if (target.dormant) {
      return [
        { ...finding, severity: 'warning', consequence: 'Nothing needs converting now. A second version would fail.' },
      ];
    }
    const impact = impactOf(asItFails(judgement), backend.cluster, health.status === 'degraded');
    if (!isFailing(health.status))
      return [{ ...finding, severity: 'warning', consequence: sentence(`if calls fail, ${impact}`) }];
    if (health.soft === 'stall')
      return [{ ...finding, severity: 'warning', consequence: 'Every client that runs discovery waits for it.' }];
    return [{ ...finding, severity: 'critical', consequence: sentence(impact) }];
  });
};

function faultsOf(backend: Observed, { target, answers }: Judgement, root: Fault): Failure[] {
  const { state } = backend;
  const inRotation = [...answers].filter(([key]) => state.endpoint.get(key)?.inRotation);
  const faulty = inRotation.flatMap(([key, answer]) => (answer.state === 'serving' ? [] : [{ key, fault: answer }]));
  const byCode = groupBy(faulty, ({ fault }) => fault.code);
  // A fault ahead of the endpoints makes theirs mere symptoms.
  const codes = byCode.has(root.code) ? new Set([root.code, ...byCode.keys()]) : [root.code];
  return [...codes].map((code) => ({
    ...backend,
    target,
    fault: byCode.get(code)?.[0]?.fault ?? root,
    total: inRotation.length,
    affected: (byCode.get(code) ?? []).map(({ key }) => {
      const endpoint = state.endpoint.get(key);
      return { key, name: laneName(state.pod.get(key), endpoint), isPod: endpoint?.pod !== undefined };
    }),
  }));
}
