import { servedChains } from '../../health/chains';
import type { Certificate } from '../../model/certificate';
import type { Fix } from '../../model/finding';
import { probeKey } from '../../model/probe';
import { serverName } from '../../model/target';
import { ownerKey } from '../../model/workload';
import { duration } from '../../text';
import { kubectlIn, type Setup } from '../rule';
import { type Explainers, type Failure, observedOn, who } from './explanation';
import { editCommand } from './service';

export function restartFix(backend: Setup, text: string): Fix {
  const [workload] = backend.state.workload.values();
  return { text, command: workload && kubectlIn(backend, 'rollout', 'restart', ownerKey(workload)) };
}

function bundleFix(failure: Failure): Fix {
  const { injector } = failure.target;
  const manual = 'Set caBundle to the base64 of the PEM certificate of the CA that signed the served one.';
  return {
    text: injector ? `Find out why ${injector} has not written it. ${manual}` : manual,
    command: editCommand(failure),
  };
}

/** Which of the two sides moved last, if we saw either move. */
function lastMover({
  history,
  target,
  affected,
  now,
}: Failure): { side: 'bundle' | 'certificate'; at: number } | undefined {
  const { tables } = history.facts;
  const bundleAt = tables.target
    .get(target.id)
    ?.changes(0, now)
    .findLast(({ before, after }) => before.bundle.id !== after.bundle.id)?.at;
  const served = tables.probe.get(probeKey('tls', affected[0]?.key ?? ''))?.between(0, now) ?? [];
  const since = served.find(({ value }) => value.chain === served.at(-1)?.value.chain)?.start ?? 0;
  const servedAnother = [...tables.chain.values()].some(({ entries }) => (entries[0]?.at ?? since) < since - 1000);
  const certificateAt = servedAnother ? since : undefined;
  if (bundleAt !== undefined && bundleAt > (certificateAt ?? 0)) return { side: 'bundle', at: bundleAt };
  return certificateAt === undefined ? undefined : { side: 'certificate', at: certificateAt };
}

function leafIs({ state, affected }: Failure, test: (leaf: Certificate) => boolean): boolean {
  const leaf = servedChains(state).find(({ key }) => key === affected[0]?.key)?.chain[0];
  return !leaf || test(leaf);
}

export const TLS_FAILURES: Explainers = {
  'not-tls': (failure) => ({
    step: 'tls',
    summary: `${who(failure)} does not speak TLS.`,
    fix: { text: 'The API server calls over HTTPS only. Turn TLS on, or point the Service at the port that has it.' },
  }),

  'ca-bundle-empty': (failure) => ({
    step: 'configuration',
    summary: `${failure.target.configuration} has no CA bundle, and the certificate of ${who(failure)} is not publicly trusted.`,
    fix: bundleFix(failure),
  }),

  'ca-bundle-invalid': (failure) => ({
    step: 'configuration',
    summary: `The CA bundle of ${failure.target.configuration} holds no certificate.`,
    fix: bundleFix(failure),
  }),

  'cert-untrusted': (failure) => {
    const mover = lastMover(failure);
    const moved = mover
      ? `The ${mover.side} changed last, ${duration(failure.now - mover.at)} ago.`
      : 'Neither side was seen to change.';
    const stalePods = mover?.side === 'bundle' || (!mover && failure.affected.length < failure.total);
    return {
      step: 'tls',
      summary: `${who(failure)} serves a certificate that the CA bundle of ${failure.target.configuration} does not trust.`,
      observed: `${observedOn(failure)}. ${moved}`,
      fix: stalePods
        ? restartFix(
            failure,
            'If the bundle is the right one, restart the pods so that they load the current certificate. If not, restore the bundle.',
          )
        : bundleFix(failure),
    };
  },

  'cert-expired': (failure) => ({
    step: 'tls',
    summary: `${who(failure)} serves ${leafIs(failure, ({ notAfter }) => notAfter < failure.now) ? 'an expired certificate' : 'a certificate whose CA has expired'}.`,
    fix: restartFix(
      failure,
      'Renew the certificate, and the bundle too if it is the CA. If that is done, the pods have not loaded it: restart them.',
    ),
  }),

  'cert-not-yet-valid': (failure) => ({
    step: 'tls',
    summary: `${who(failure)} serves a certificate ${leafIs(failure, ({ notBefore }) => notBefore > failure.now) ? 'that' : 'whose CA'} is not valid yet.`,
    fix: { text: 'Check the clock of whatever issued it, and issue it again with a start in the past.' },
  }),

  'cert-name-mismatch': (failure) => ({
    step: 'tls',
    summary: `${who(failure)} serves a certificate that is not for ${serverName(failure.address)}.`,
    fix: {
      text: `Issue it again with ${serverName(failure.address)} as a subject alternative name. The common name does not count.`,
    },
  }),

  'cert-unusable': (failure) => ({
    step: 'tls',
    summary: `${who(failure)} serves a certificate or TLS settings that the API server refuses.`,
    fix: {
      text: 'Issue a server certificate (extended key usage serverAuth, signed with SHA-256 by a CA), and offer TLS 1.2 or later.',
    },
  }),
};
