import type { Certificate, Trust } from '../model/certificate';
import { type BackendState, trustKey } from '../model/facts';
import { probeKey } from '../model/probe';
import type { Target } from '../model/target';
import { DAY } from '../text';
import { laneName } from './lanes';

export interface Served {
  key: string;
  name: string;
  inRotation: boolean;
  chainId: string;
  chain: Certificate[];
}

/** What each endpoint last served. */
export function servedChains(state: BackendState): Served[] {
  return [...state.endpoint].flatMap(([key, endpoint]) => {
    const chainId = state.probe.get(probeKey('tls', key))?.chain;
    const name = laneName(state.pod.get(key), endpoint);
    return chainId
      ? [{ key, name, inRotation: endpoint.inRotation, chainId, chain: state.chain.get(chainId) ?? [] }]
      : [];
  });
}

export function trustOf(state: BackendState, { chainId }: Served, target: Target): Trust | undefined {
  return state.trust.get(trustKey(chainId, target.bundle.id));
}

/** The certificates whose dates decide whether calls pass: the path that verifies, or else all that was served. */
export function decisiveCertificates(state: BackendState, served: Served, target: Target): Certificate[] {
  if (target.bundle.state === 'skipped' || target.dormant) return [];
  const trust = trustOf(state, served, target);
  if (trust?.fault?.code === 'cert-expired') {
    const issuers = target.bundle.certificates.filter(({ subject }) => subject === served.chain.at(-1)?.issuer);
    return [...served.chain, ...issuers];
  }
  return trust?.path.length ? trust.path : served.chain;
}

/** Common issuers renew with a tenth of the lifetime left or more, so with less the renewal is overdue. */
export function isExpiring({ notBefore, notAfter }: Certificate, now: number): boolean {
  return notAfter - now < Math.min(30 * DAY, (notAfter - notBefore) / 10);
}
