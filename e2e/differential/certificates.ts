import { type Behaviour, identityOf, type Kind } from '@/e2e/lab';
import { CONTROL_PLANE } from '@/e2e/lab/control-plane';
import {
  certificateTable,
  DAY,
  direct,
  issueCa,
  issueLeaf,
  material,
  moreCertificateCases,
} from '@/server/certs/testing/pki';
import { type Build, degraded, down, healthy, inPod, type Setup, UNTRUSTED } from './setup';

const HOUR = DAY / 24;
const EXPIRED = /has expired or is not yet valid/;
const WORDS: Record<string, RegExp> = {
  'ca-bundle-empty': UNTRUSTED,
  'ca-bundle-invalid': /unable to load root certificates/,
  'cert-untrusted': UNTRUSTED,
  'cert-expired': EXPIRED,
  'cert-not-yet-valid': EXPIRED,
  'cert-name-mismatch': /is valid for|not valid for any names|legacy Common Name/,
  'cert-unusable': /x509: |tls: /,
};

const REFUSED_SINCE: Record<string, number> = {
  'negative serial': 32,
  'CA with a negative serial': 32,
  '768-bit RSA leaf': 33,
  '768-bit RSA CA': 33,
};

const expired = direct(() => ({ notAfter: Date.now() - DAY }));
const lasting = (fromMs: number, toMs: number) =>
  direct(() => ({ notBefore: Date.now() + fromMs, notAfter: Date.now() + toMs }));
const otherBundle = { caBundle: issueCa({ commonName: 'Another root' }).certPem };
const withTls = (tls: Behaviour['tls']): Build => inPod('validating', { behaviour: { tls } });

/** Two pods, of which the second has a certificate of its own. */
function secondPod(kind: Kind, has: 'another CA' | 'another trusted CA' | 'an expired leaf'): Build {
  return (site) => {
    const serverName = `${site.name}.${site.sandbox.namespace}.svc`;
    const [issuer, other] = [issueCa(), issueCa({ commonName: 'Next root' })];
    const odd = issueLeaf(
      serverName,
      has === 'an expired leaf' ? { issuer, notAfter: Date.now() - DAY } : { issuer: other },
    );
    const usual = material(
      [issueLeaf(serverName, { issuer })],
      has === 'another trusted CA' ? [issuer, other] : [issuer],
    );
    return inPod(kind, { certificate: () => usual, perPod: [{}, { identity: identityOf(material([odd], [])) }] })(site);
  };
}

export const certificateSetups: Setup[] = [
  ...[...certificateTable, ...moreCertificateCases].map(({ name, build, expected }) => {
    const target = inPod('validating', { certificate: build });
    const title = `certificate: ${name}`;
    const isRefused = expected && CONTROL_PLANE.minor >= (REFUSED_SINCE[name] ?? 0);
    return isRefused ? down(title, expected, WORDS[expected] ?? /x509/, target) : healthy(title, target);
  }),

  healthy('a 24-hour certificate early in its life', inPod('mutating', { certificate: lasting(-HOUR, 23 * HOUR) })),
  healthy(
    'a year-long certificate with two days left',
    inPod('mutating', { certificate: lasting(-363 * DAY, 2 * DAY) }),
    { code: 'cert-expiring' },
  ),
  healthy(
    'a CA with two days left',
    inPod('mutating', {
      certificate: direct(undefined, () => ({ notBefore: Date.now() - 363 * DAY, notAfter: Date.now() + 2 * DAY })),
    }),
    { code: 'cert-expiring' },
  ),
  healthy('TLS 1.2 only', withTls({ maxVersion: 'TLSv1.2' })),
  healthy('TLS 1.3 only', withTls({ minVersion: 'TLSv1.3' })),
  healthy('key exchange on P-521 only', withTls({ ecdhCurve: 'P-521' })),
  healthy('a CBC cipher only', withTls({ maxVersion: 'TLSv1.2', ciphers: 'ECDHE-ECDSA-AES128-SHA' })),
  down('TLS 1.1 only', 'cert-unusable', /protocol version/, withTls({ minVersion: 'TLSv1.1', maxVersion: 'TLSv1.1' })),
  down(
    'a cipher that only OpenSSL offers',
    'cert-unusable',
    /handshake failure/,
    withTls({ maxVersion: 'TLSv1.2', ciphers: 'ECDHE-ECDSA-AES256-SHA384' }),
  ),
  down(
    'a malformed certificate',
    'cert-unusable',
    /failed to parse certificate/,
    inPod('validating', { behaviour: { transport: 'malformed-certificate' } }),
  ),

  down(
    'a mutating webhook with an expired certificate',
    'cert-expired',
    EXPIRED,
    inPod('mutating', { certificate: expired }),
  ),
  down(
    'a conversion webhook with an expired certificate',
    'cert-expired',
    EXPIRED,
    inPod('conversion', { certificate: expired }),
  ),
  down('a conversion webhook with the wrong bundle', 'cert-untrusted', UNTRUSTED, inPod('conversion', {}, otherBundle)),
  down('a conversion webhook with no bundle', 'ca-bundle-empty', UNTRUSTED, inPod('conversion', {}, { caBundle: '' })),
  // From Kubernetes 1.36 the availability check verifies the certificate too, and the words become its own.
  down(
    'an APIService with the wrong bundle',
    'cert-untrusted',
    /unknown authority|service unavailable/,
    inPod('apiservice', {}, otherBundle),
  ),
  down(
    'an APIService with an expired certificate',
    'cert-expired',
    /has expired|service unavailable/,
    inPod('apiservice', { certificate: expired }),
  ),
  healthy(
    'an APIService that skips verifying an expired certificate',
    inPod('apiservice', { certificate: expired }, { caBundle: '', spec: { insecureSkipTLSVerify: true } }),
  ),

  degraded('one replica of two has another CA', 'cert-untrusted', UNTRUSTED, secondPod('validating', 'another CA')),
  degraded(
    'one replica of two has an expired certificate',
    'cert-expired',
    EXPIRED,
    secondPod('mutating', 'an expired leaf'),
  ),
  degraded(
    'one conversion replica of two has another CA',
    'cert-untrusted',
    UNTRUSTED,
    secondPod('conversion', 'another CA'),
  ),
  healthy('replicas have different CAs, both in the bundle', secondPod('validating', 'another trusted CA'), {
    replicated: true,
    tolerated: ['replicas-disagree'],
  }),
];
