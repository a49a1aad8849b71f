import { X509Certificate } from 'node:crypto';
import { rootCertificates } from 'node:tls';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Trust } from '@/lib/model/certificate';
import { systemRootsMentioning } from './bundle';
import { describeCertificate, type Parsed, parseCertificate } from './parse';
import { certificateBlocks } from './pem';
import {
  certificateTable,
  DAY,
  extension,
  type Issued,
  type IssueOptions,
  issueCa,
  issueLeaf,
  moreCertificateCases,
  oid,
  sequence,
  tlv,
  toPem,
} from './testing/pki';
import { verifyChain } from './verify';

const NAME = 'webhook.default.svc';
const verify = (served: Issued[], bundle: Issued[], serverName = NAME, now = Date.now()) =>
  verifyChain({
    chain: served.map((c) => c.der),
    caBundle: btoa(bundle.map((c) => c.certPem).join('')),
    serverName,
    now,
  });
const root = issueCa();

test.each([...certificateTable, ...moreCertificateCases])('$name: $expected', ({ build, expected }) => {
  const { certPem, caBundlePem } = build(NAME);
  const { trust } = verifyChain({
    chain: certificateBlocks(certPem),
    caBundle: btoa(caBundlePem),
    serverName: NAME,
    now: Date.now(),
  });
  expect(trust.fault?.code).toBe(expected);
  expect(trust.path.length > 0).toBe(expected === undefined);
});

test.each([
  ['10.0.0.1', '10.0.0.1', true],
  ['10.0.0.1', '10.0.0.2', false],
  ['10.0.0.1', '::ffff:10.0.0.1', true],
  ['fd00::1', '[FD00:0::1]', true],
  ['::1', '::1', true],
  ['fd00::', 'fd00::', true],
  ['a.example', 'A.Example.', true],
  ['a.example.', 'a.example.', true],
  ['*.example', 'a.b.example', false],
  ['*.example', 'example', false],
  ['*', 'example', false],
  ['*.0.0.1', '10.0.0.1', false],
  ['*.example', '-a.example', false],
])('a certificate for %s, asked for as %s: %s', (name, serverName, matches) => {
  const { trust } = verify([issueLeaf(name, { issuer: root })], [root], serverName);
  expect(trust.fault?.code).toBe(matches ? undefined : 'cert-name-mismatch');
});

test.each<[IssueOptions, string, boolean]>([
  [{ permitted: ['svc'] }, 'other.example', false],
  [{ permitted: ['svc'] }, 'notsvc', false],
  [{ permitted: ['.SVC'] }, 'a.svc', true],
  [{ permitted: ['.svc'] }, 'svc', false],
  [{ permitted: ['svc'] }, '10.0.0.1', true],
  [{ permitted: ['10.0.0.0/255.0.0.0'] }, '10.1.2.3', true],
  [{ permitted: ['10.0.0.0/255.0.0.0'] }, '11.1.2.3', false],
  [{ excluded: ['::/::'] }, '10.1.2.3', true],
  [{ excluded: ['::/::'] }, 'fd00::1', false],
  [{ excluded: ['a.example'] }, '*.example', false],
  [{ permitted: ['email:example.com'] }, 'email:a@example.org', false],
  [{ permitted: ['uri:cluster.local'] }, 'uri:spiffe://cluster.local/ns/a', true],
  [{ permitted: ['uri:cluster.local'] }, 'uri:spiffe://other/ns/a', false],
])('under %j, a further name %s: %s', (constraints, name, allowed) => {
  const issuer = issueCa(constraints);
  const { trust } = verify([issueLeaf(NAME, { issuer, names: [NAME, name] })], [issuer]);
  expect(trust.fault?.code).toBe(allowed ? undefined : 'cert-unusable');
});

test.each([
  ['1.2.3', undefined],
  ['1.2.4', 'cert-unusable'],
])('a CA that requires policy 1.2.3, over a leaf with %s', (policy, code) => {
  const policies = (id: string) => extension('2.5.29.32', sequence(sequence(oid(id))));
  const required = extension('2.5.29.36', sequence(tlv(0x80, Buffer.from([0]))));
  const issuer = issueCa({ issuer: root, extensions: [policies('1.2.3'), required] });
  const leaf = issueLeaf(NAME, { issuer, extensions: [policies(policy)] });
  expect(verify([leaf, issuer], [root]).trust.fault?.code).toBe(code);
});

test('expiry outranks the name, and the name outranks the issuer', () => {
  const expired = issueLeaf('other', { notAfter: Date.now() - DAY });
  expect(verify([expired], [root]).trust.fault?.code).toBe('cert-expired');
  expect(verify([issueLeaf('other')], [root]).trust.fault?.detail).toBe(
    `the certificate is valid for other, not for ${NAME}`,
  );
});

test('issuers are matched by their bytes', () => {
  const retyped = issueCa({ key: root.key, nameTag: 0x13 });
  expect(verify([issueLeaf(NAME, { issuer: root })], [retyped]).trust.fault?.code).toBe('cert-untrusted');
});

test('an unparsable certificate fails the chain even when no path needs it', () => {
  const stray = issueCa({ commonName: 'under_score', nameTag: 0x13 });
  expect(verify([issueLeaf(NAME, { issuer: root }), stray], [root]).trust.fault?.detail).toMatch(
    /certificate 2 .* invalid string/,
  );
  expect(verify([], [root]).trust.fault?.code).toBe('cert-unusable');
});

describe('time', () => {
  const start = Date.UTC(2030, 0, 1);
  const span = (from: number, to: number) => ({ notBefore: start + from * DAY, notAfter: start + to * DAY });
  const short = issueCa(span(0, 5));
  const long = issueCa({ key: short.key, ...span(0, 50) });
  const leaf = issueLeaf(NAME, { issuer: short, ...span(1, 10) });

  test('each verdict lasts until the next one begins', () => {
    const seen = [];
    for (let now = start; now < Infinity; ) {
      const { trust, validUntil } = verify([leaf], [short], NAME, now);
      seen.push([now - start, trust.fault?.code]);
      now = validUntil;
    }
    expect(seen).toEqual([
      [0, 'cert-not-yet-valid'],
      [DAY, undefined],
      [5 * DAY + 1, 'cert-expired'],
      [10 * DAY + 1, 'cert-expired'],
    ]);
  });

  test('the path is the one that lasts longest', () => {
    for (const bundle of [
      [short, long],
      [long, short],
    ]) {
      expect(verify([leaf], bundle, NAME, start + 2 * DAY).trust.path[1]?.notAfter).toBe(start + 50 * DAY);
    }
  });
});

test('a mesh of cross-signed CAs ends at the limit of signature checks', () => {
  const cas = Array.from({ length: 8 }, (_, i) => issueCa({ commonName: `CA ${i}` }));
  const mesh = cas.flatMap(({ commonName, key }) => cas.map((issuer) => issueCa({ commonName, key, issuer })));
  expect(verify([issueLeaf(NAME, { issuer: cas[0] }), ...mesh], [root]).trust.fault?.detail).toMatch(
    /100 signature checks/,
  );
});

test('every system root parses, and is found when the bundle is empty', () => {
  const roots = rootCertificates.map((pem) => new X509Certificate(pem));
  for (const { raw, serialNumber, subject } of roots.filter((c) => !c.serialNumber.startsWith('-'))) {
    const facts = describeCertificate(raw);
    expect(facts, `${subject} ${serialNumber}`).toBeDefined();
    expect(systemRootsMentioning((parseCertificate(raw) as Parsed).rawSubject).map((c) => c.facts)).toContainEqual(
      facts,
    );
  }
});

test('damaged bytes never throw, and a damaged served certificate never verifies', () => {
  const issuer = issueCa({ issuer: root, permitted: ['svc', '10.0.0.0/255.0.0.0'], pathLength: 1 });
  const leaf = issueLeaf(NAME, { issuer, names: [NAME, '10.0.0.1', 'uri:a://b', 'email:a@b'] });
  const flips = fc.uniqueArray(fc.tuple(fc.nat(400), fc.integer({ min: 1, max: 255 })), {
    minLength: 1,
    maxLength: 3,
    selector: ([at]) => at,
  });
  fc.assert(
    fc.property(fc.nat(2), flips, (which, edits) => {
      const all = [leaf, issuer, root].map(({ der }) => Buffer.from(der));
      for (const [at, bits] of edits) all[which][at % all[which].length] ^= bits;
      const { trust } = verifyChain({
        chain: all.slice(0, 2),
        caBundle: btoa(toPem(all[2])),
        serverName: NAME,
        now: Date.now(),
      });
      Trust.parse(trust);
      if (which < 2) expect(trust.fault).toBeDefined();
    }),
    { seed: 1, numRuns: 1000 },
  );
});
