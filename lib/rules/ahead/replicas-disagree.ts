import { groupBy } from '../../collections';
import { isExpiring, type Served, servedChains, trustOf } from '../../health/chains';
import { probeKey } from '../../model/probe';
import { backendName } from '../../model/target';
import { list, MINUTE } from '../../text';
import { restartFix } from '../failures/tls';
import type { Observed, TargetRule } from '../rule';

/** A kubelet takes up to about this long to update a mounted Secret. */
const RELOAD_MS = 2 * MINUTE;

/** Pods may each have a certificate of their own, so one is old only if another pod has moved on from it. */
function isLeftBehind({ history, now }: Observed, served: Served, all: Served[]): boolean {
  const expiring = ({ chain: [leaf] }: Served): boolean => leaf !== undefined && isExpiring(leaf, now);
  const movedOn = ({ key }: Served): boolean =>
    (history.facts.tables.probe.get(probeKey('tls', key))?.changes(0, now - RELOAD_MS) ?? []).some(
      ({ before, after }) => before.chain === served.chainId && after.chain !== served.chainId,
    );
  return all.some(
    (other) => other.chainId !== served.chainId && ((expiring(served) && !expiring(other)) || movedOn(other)),
  );
}

export const replicasDisagree: TargetRule = (backend, { target, health }) => {
  const { state, history, now } = backend;
  const all = servedChains(state).filter(({ inRotation }) => inRotation);
  const chains = groupBy(all, ({ chainId }) => chainId);
  // Where it already fails calls, that finding says which pods. In a rollout, pods are meant to differ.
  if (chains.size < 2 || health.status !== 'serving' || !history.derived().progress.at(now)?.steady) return [];
  const byAnchor = groupBy(all, (served) => trustOf(state, served, target)?.path.at(-1)?.fingerprint);
  const distinct = [...chains.values()].flatMap((group) => group.slice(0, 1));
  const old = distinct
    .filter((served) => isLeftBehind(backend, served, distinct))
    .flatMap(({ chainId }) => chains.get(chainId) ?? []);
  if (byAnchor.size < 2 && old.length === 0) return [];
  const names = (group: Served[]): string => list(group.map(({ name }) => name));
  const name = backendName(backend.address);
  return [
    {
      code: 'replicas-disagree',
      severity: 'warning',
      step: 'tls',
      ...(byAnchor.size > 1
        ? {
            summary: `The pods of ${name} serve certificates from different CAs.`,
            observed: [...byAnchor.values()]
              .map((group) => `${names(group)}: issued by ${group[0]?.chain[0]?.issuer}.`)
              .join(' '),
          }
        : {
            summary: `Some pods of ${name} still serve an old certificate.`,
            observed: `Not renewed on ${names(old)}.`,
          }),
      consequence: 'Some calls will fail once the old certificate expires or its CA leaves the bundle.',
      fix: restartFix(backend, 'Give all pods one certificate, and restart those that do not reload it.'),
    },
  ];
};
