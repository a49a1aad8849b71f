import { maxBy } from '../../collections';
import { isExpiring, servedChains, trustOf } from '../../health/chains';
import { backendName } from '../../model/target';
import { duration, sentence, utc } from '../../text';
import { impactOf } from '../consequence';
import { restartFix } from '../failures/tls';
import type { TargetRule } from '../rule';

export const certExpiring: TargetRule = (backend, { target }) => {
  const { state, now } = backend;
  if (target.dormant) return [];
  const paths = servedChains(state).flatMap(
    (served) => (served.inRotation && trustOf(state, served, target)?.path) || [],
  );
  const first = maxBy(
    paths.filter((certificate) => isExpiring(certificate, now)),
    ({ notAfter }) => -notAfter,
  );
  if (!first) return [];
  const inBundle = target.bundle.certificates.some(({ fingerprint }) => fingerprint === first.fingerprint);
  return [
    {
      code: 'cert-expiring',
      severity: 'warning',
      step: 'tls',
      summary: `The ${first.isCa ? 'CA certificate' : 'certificate'} of ${backendName(backend.address)} expires in ${duration(Math.max(0, first.notAfter - now))}.`,
      observed: `${first.subject || first.names[0]} is valid until ${utc(first.notAfter)}, after a lifetime of ${duration(first.notAfter - first.notBefore)}.`,
      consequence: sentence(`from then on, ${impactOf(target, backend.cluster, false)}`),
      fix: inBundle
        ? { text: 'Renew it. Add the new one to the bundle first, then switch the pods to it, then drop the old one.' }
        : restartFix(backend, 'Renew it. If that is done, the pods have not loaded the new one: restart them.'),
    },
  ];
};
