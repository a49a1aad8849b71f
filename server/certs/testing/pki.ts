import { generateKeyPairSync } from 'node:crypto';
import type { TrustCode } from '@/lib/model/certificate';
import { DAY, ecKey, extension, type Issued, type IssueOptions, issueCa, issueLeaf, rsaKey, tlv } from './issue';

export * from './issue';

export interface Material {
  /** The served chain, leaf first. */
  certPem: string;
  keyPem: string;
  caBundlePem: string;
}

/** A Node server needs `ciphers: 'DEFAULT@SECLEVEL=0'` to serve the weak ones. */
export interface CertificateCase {
  name: string;
  /** `serverName` is `NAME.NAMESPACE.svc`. */
  build(serverName: string): Material;
  /** Undefined where Go accepts it. */
  expected: TrustCode | undefined;
}

const pem = (list: (Issued | string)[]) => list.map((c) => (typeof c === 'string' ? c : c.certPem)).join('');

export const material = (served: [Issued, ...Issued[]], bundle: (Issued | string)[]): Material => ({
  certPem: pem(served),
  keyPem: served[0].keyPem,
  caBundlePem: pem(bundle),
});

type Build = CertificateCase['build'];
type Oddity = (serverName: string) => IssueOptions;
const plain: Oddity = () => ({});
export const row = (name: string, expected: TrustCode | undefined, build: Build) => ({ name, expected, build });

/** A leaf straight under a root. */
export const direct =
  (leaf = plain, root = plain): Build =>
  (name) => {
    const issuer = issueCa(root(name));
    return material([issueLeaf(name, { issuer, ...leaf(name) })], [issuer]);
  };

function threeTiers(name: string, middle: IssueOptions = {}, top: IssueOptions = {}) {
  const root = issueCa(top);
  const intermediate = issueCa({ issuer: root, ...middle });
  return { root, intermediate, leaf: issueLeaf(name, { issuer: intermediate }) };
}

const viaIntermediate =
  (middle = plain, top = plain): Build =>
  (name) => {
    const { root, intermediate, leaf } = threeTiers(name, middle(name), top(name));
    return material([leaf, intermediate], [root]);
  };

const withBundle =
  (bundle: (root: Issued, leaf: Issued) => (Issued | string)[]): Build =>
  (name) => {
    const issuer = issueCa();
    const leaf = issueLeaf(name, { issuer });
    return material([leaf], bundle(issuer, leaf));
  };

const named = (rename: (name: string) => string) => direct((name) => ({ names: [rename(name)] }));
const expired = () => ({ notAfter: Date.now() - DAY });
const future = () => ({ notBefore: Date.now() + DAY });
const expiredTwin = (root: Issued) => issueCa({ key: root.key, ...expired() });
const CORRUPT_BLOCK = '-----BEGIN CERTIFICATE-----\nbm90IGEgY2VydGlmaWNhdGU=\n-----END CERTIFICATE-----\n';

/** Where Go and OpenSSL differ, or are often thought to. */
export const certificateTable: CertificateCase[] = [
  row(
    'common name only',
    'cert-name-mismatch',
    direct(() => ({ names: [] })),
  ),
  row(
    'partial wildcard',
    'cert-name-mismatch',
    named((name) => name.replace(/^(.)[^.]*/, '$1*')),
  ),
  row('bundle is only the intermediate', undefined, (name) => {
    const { intermediate, leaf } = threeTiers(name);
    return material([leaf], [intermediate]);
  }),
  row(
    'bundle is only the CA-signed leaf',
    undefined,
    withBundle((_, leaf) => [leaf]),
  ),
  row(
    'extended key usage any',
    undefined,
    direct(() => ({ purposes: ['any'] })),
  ),
  row(
    'leaf key usage is certSign only',
    undefined,
    direct(() => ({ keyUsage: ['certSign'] })),
  ),
  row(
    'corrupt block before a good CA',
    undefined,
    withBundle((root) => [CORRUPT_BLOCK, root]),
  ),
  row('self-signed leaf as bundle', undefined, (name) => {
    const leaf = issueLeaf(name);
    return material([leaf], [leaf]);
  }),
  row('self-signed leaf reissued with the same key', 'cert-untrusted', (name) => {
    const old = issueLeaf(name);
    return material([issueLeaf(name, { key: old.key })], [old]);
  }),
  row(
    'SHA-1 leaf',
    'cert-unusable',
    direct(() => ({ hash: 'sha1' })),
  ),
  row(
    'SHA-1 root self-signature',
    undefined,
    direct(plain, () => ({ hash: 'sha1' })),
  ),
  row(
    'no extended key usage',
    undefined,
    direct(() => ({ purposes: [] })),
  ),
  row(
    'clientAuth-only leaf',
    'cert-unusable',
    direct(() => ({ purposes: ['clientAuth'] })),
  ),
  row(
    'clientAuth-only CA',
    'cert-unusable',
    direct(plain, () => ({ purposes: ['clientAuth'] })),
  ),
  row(
    'wildcard for the namespace',
    undefined,
    named((name) => name.replace(/^[^.]+/, '*')),
  ),
  row(
    'wildcard *.svc',
    'cert-name-mismatch',
    named(() => '*.svc'),
  ),
  row(
    'wildcard *.*.svc',
    'cert-name-mismatch',
    named(() => '*.*.svc'),
  ),
  row(
    'expired CA before a valid one',
    undefined,
    withBundle((root) => [expiredTwin(root), root]),
  ),
  row(
    'expired CA after a valid one',
    undefined,
    withBundle((root) => [root, expiredTwin(root)]),
  ),
  row('only an expired CA', 'cert-expired', direct(plain, expired)),
  row('missing intermediate', 'cert-untrusted', (name) => {
    const { root, leaf } = threeTiers(name);
    return material([leaf], [root]);
  }),
];

/** Everyday faults and the rarer rules. A server can serve each of them. */
export const moreCertificateCases: CertificateCase[] = [
  row('plain', undefined, direct()),
  row('served intermediate', undefined, viaIntermediate()),
  row(
    'empty bundle',
    'ca-bundle-empty',
    withBundle(() => []),
  ),
  row(
    'junk bundle',
    'ca-bundle-invalid',
    withBundle(() => ['junk']),
  ),
  row(
    'newline-only bundle',
    'ca-bundle-invalid',
    withBundle(() => ['\n']),
  ),
  row(
    'another CA',
    'cert-untrusted',
    withBundle(() => [issueCa({ commonName: 'Other root' })]),
  ),
  row(
    'another CA of the same name',
    'cert-untrusted',
    withBundle(() => [issueCa()]),
  ),
  row('expired leaf', 'cert-expired', direct(expired)),
  row('future leaf', 'cert-not-yet-valid', direct(future)),
  row('future CA', 'cert-not-yet-valid', direct(plain, future)),
  row('expired intermediate', 'cert-expired', viaIntermediate(expired)),
  row(
    'cluster.local name only',
    'cert-name-mismatch',
    named((name) => `${name}.cluster.local`),
  ),
  row(
    'upper-case name',
    undefined,
    named((name) => name.toUpperCase()),
  ),
  row(
    'name with a trailing dot',
    'cert-name-mismatch',
    named((name) => `${name}.`),
  ),
  row(
    'negative serial',
    'cert-unusable',
    direct(() => ({ serial: Buffer.from([0x80, 1]) })),
  ),
  row(
    'CA with a negative serial',
    'ca-bundle-invalid',
    direct(plain, () => ({ serial: Buffer.from([0x80, 1]) })),
  ),
  row(
    'unknown critical extension',
    'cert-unusable',
    direct(() => ({ extensions: [extension('1.2.3.4', tlv(5), true)] })),
  ),
  row(
    'unknown harmless extension',
    undefined,
    direct(() => ({ extensions: [extension('1.2.3.4', tlv(5))] })),
  ),
  row(
    'issuer is not a CA',
    'cert-unusable',
    viaIntermediate(() => ({ ca: false })),
  ),
  row(
    'CA without basic constraints',
    'cert-unusable',
    direct(plain, () => ({ ca: undefined })),
  ),
  row(
    'CA without certSign',
    'cert-unusable',
    direct(plain, () => ({ keyUsage: ['digitalSignature'] })),
  ),
  row(
    'CA without key usage',
    undefined,
    direct(plain, () => ({ keyUsage: [] })),
  ),
  row(
    'version 1 root',
    undefined,
    direct(plain, () => ({ version: 1 })),
  ),
  row(
    'version 1 intermediate',
    'cert-unusable',
    viaIntermediate(() => ({ version: 1 })),
  ),
  row(
    'path too long',
    'cert-unusable',
    viaIntermediate(plain, () => ({ pathLength: 0 })),
  ),
  row(
    'path just short enough',
    undefined,
    viaIntermediate(
      () => ({ pathLength: 0 }),
      () => ({ pathLength: 1 }),
    ),
  ),
  row(
    'name permitted',
    undefined,
    viaIntermediate(plain, () => ({ permitted: ['svc'] })),
  ),
  row(
    'name not permitted',
    'cert-unusable',
    viaIntermediate(plain, () => ({ permitted: ['example.com'] })),
  ),
  row(
    'name excluded',
    'cert-unusable',
    viaIntermediate(() => ({ excluded: ['.svc'] })),
  ),
  row(
    'RSA keys',
    undefined,
    direct(
      () => ({ key: rsaKey(2048) }),
      () => ({ key: rsaKey(2048) }),
    ),
  ),
  row(
    '1024-bit RSA keys',
    undefined,
    direct(
      () => ({ key: rsaKey(1024) }),
      () => ({ key: rsaKey(1024) }),
    ),
  ),
  row(
    '768-bit RSA leaf',
    'cert-unusable',
    direct(() => ({ key: rsaKey(768) })),
  ),
  row(
    '768-bit RSA CA',
    'cert-unusable',
    direct(plain, () => ({ key: rsaKey(768) })),
  ),
  row(
    'P-384 and P-521 keys',
    undefined,
    direct(
      () => ({ key: ecKey('P-521') }),
      () => ({ key: ecKey('P-384') }),
    ),
  ),
  row('Ed25519 keys', undefined, direct(ed25519, ed25519)),
  row(
    'SHA-224 signature',
    'cert-unusable',
    direct(() => ({ hash: 'sha224' })),
  ),
  row('cross-signed by the trusted root', undefined, (name) => {
    const { root, intermediate, leaf } = threeTiers(name);
    const old = issueCa({ commonName: 'Old root' });
    const cross = issueCa({ issuer: old, commonName: root.commonName, key: root.key });
    return material([leaf, root, cross, intermediate], [old]);
  }),
  row('unused expired certificate in the chain', undefined, (name) => {
    const issuer = issueCa();
    return material([issueLeaf(name, { issuer }), issueCa({ commonName: 'Stray', ...expired() })], [issuer]);
  }),
];

function ed25519(): IssueOptions {
  return { key: generateKeyPairSync('ed25519').privateKey };
}
