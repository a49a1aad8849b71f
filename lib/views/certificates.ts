import { getOrCreate } from '../collections';
import { decisiveCertificates, isExpiring, servedChains, trustOf } from '../health/chains';
import type { Certificate } from '../model/certificate';
import { backendName } from '../model/target';
import type { BackendReport } from '../rules/scene';
import { count, duration, iso } from '../text';
import type { Headline } from '../wire/common';
import { CertificateRow, type CertificatesView } from '../wire/health';
import { unlessFresh } from './headline';
import type { Moment } from './moment';
import { visibleBackends } from './overview';

export function certificatesView(moment: Moment): CertificatesView {
  const backends = visibleBackends(moment);
  const rank = ({ state }: CertificateRow): number => CertificateRow.shape.state.options.indexOf(state);
  const certificates = backends
    .flatMap((backend) => rowsOf(backend, moment.scene.at))
    .sort((a, b) => rank(a) - rank(b) || Date.parse(a.notAfter) - Date.parse(b.notAfter));
  return {
    meta: moment.meta,
    headline: unlessFresh(moment, headlineOf(backends, certificates, moment.scene.at)),
    certificates,
  };
}

function rowsOf({ id, address, state, judgements }: BackendReport, now: number): CertificateRow[] {
  const targets = [...judgements.values()].map(({ target }) => target);
  const active = targets.filter(({ dormant }) => !dormant);
  const served = servedChains(state);
  const needed = new Set<string>();
  const rejected = new Set<string>();
  for (const each of new Map(served.map((chain) => [chain.chainId, chain])).values()) {
    for (const target of active) {
      for (const { fingerprint } of decisiveCertificates(state, each, target)) needed.add(fingerprint);
      const code = trustOf(state, each, target)?.fault?.code;
      if (code && code !== 'cert-expired' && each.chain[0]) rejected.add(each.chain[0].fingerprint);
    }
  }
  const stateOf = (certificate: Certificate): CertificateRow['state'] => {
    // With no verified chain to go by, any certificate of a bundle may be the one that is needed.
    const undecided = active.length > 0 && (served.length === 0 || rejected.size > 0) && certificate.notAfter >= now;
    if (!needed.has(certificate.fingerprint) && !undecided) return 'unused';
    if (certificate.notAfter < now) return 'expired';
    if (certificate.notBefore > now) return 'not-yet-valid';
    if (rejected.has(certificate.fingerprint)) return 'rejected';
    return isExpiring(certificate, now) ? 'expiring' : 'valid';
  };

  const rows = new Map<string, CertificateRow>();
  const add = (role: CertificateRow['role'], holder: string, certificate: Certificate): void => {
    const { fingerprint, subject, issuer, names, notBefore, notAfter } = certificate;
    const row = getOrCreate(rows, `${role} ${fingerprint}`, () => ({
      backend: id,
      backendName: backendName(address),
      namespace: address.type === 'service' ? address.namespace : undefined,
      role,
      fingerprint,
      subject,
      issuer,
      names,
      notBefore: iso(notBefore),
      notAfter: iso(notAfter),
      state: stateOf(certificate),
      holders: [],
    }));
    if (row.holders.at(-1) !== holder) row.holders.push(holder);
  };
  for (const { name, chain } of served) for (const certificate of chain) add('served', name, certificate);
  for (const target of targets)
    for (const certificate of target.bundle.certificates) add('bundle', target.id, certificate);
  return [...rows.values()];
}

function headlineOf(backends: BackendReport[], rows: CertificateRow[], now: number): Headline {
  const reports = backends.flatMap(({ targets }) => targets);
  const about = reports.flatMap(({ health, findings }) =>
    findings
      .filter(({ code }) => /^(cert|ca-bundle)-/.test(code))
      .map((finding) => ({ finding, status: health.status })),
  );
  const lead = about.find(({ finding }) => finding.severity === 'critical') ?? about[0];
  if (lead) return { status: lead.status, text: lead.finding.summary };

  const unseen = backends.filter(
    ({ worst, state }) => worst.status !== 'inactive' && servedChains(state).length === 0,
  ).length;
  const next = rows.find(({ state }) => state !== 'unused');
  const expiry = next
    ? ` The next to expire, for ${next.backendName}, has ${duration(Math.max(0, Date.parse(next.notAfter) - now))} left.`
    : '';
  if (unseen > 0)
    return { status: 'unknown', text: `Hookline has seen no certificate from ${count(unseen, 'backend')}.${expiry}` };
  return next
    ? { status: 'serving', text: `Every certificate in use verifies.${expiry}` }
    : { status: 'inactive', text: 'No certificate is being verified.' };
}
