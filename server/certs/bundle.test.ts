import fc from 'fast-check';
import { expect, test } from 'vitest';
import { describeBundle } from './bundle';
import { issueCa, toPem } from './testing/pki';

const { certPem: pem, keyPem, der } = issueCa();
const other = issueCa().certPem;
const read = (text: string) => describeBundle(Buffer.from(text).toString('base64'));

test.each([
  ['two certificates', pem + other, 2],
  ['the same one twice', pem + pem, 1],
  ['CRLF', pem.replaceAll('\n', '\r\n'), 1],
  ['no final newline', pem.trimEnd(), 1],
  ['text around it', `subject=CN\n${pem}# end`, 1],
  ['trailing spaces', pem.replaceAll('\n', ' \n'), 1],
  ['a cut-off block first', `${other.slice(0, 100)}\n${pem}`, 1],
  ['two joined without a newline', pem.trimEnd() + other, 0],
  ['a byte order mark', `\ufeff${pem}`, 0],
  ['indentation', pem.replace(/^/gm, '  '), 0],
  ['headers', pem.replace('\n', '\nName: value\n\n'), 0],
  ['another block type', pem.replaceAll('CERTIFICATE', 'TRUSTED CERTIFICATE'), 0],
  ['base64 twice over', btoa(pem), 0],
  ['PEM inside PEM', toPem(Buffer.from(pem)), 0],
  ['bytes after the DER', toPem(Buffer.concat([der, Buffer.from([0])])), 0],
])('%s', (_, text, count) => {
  const { state, certificates } = read(text);
  expect([state, certificates.length]).toEqual([count ? 'present' : 'invalid', count]);
});

test('no bytes mean the system roots', () => {
  expect([describeBundle(undefined).state, describeBundle('').state]).toEqual(['empty', 'empty']);
});

test('a pasted key changes nothing but the id', () => {
  expect(read(keyPem + pem)).toEqual({ ...read(pem), id: expect.not.stringContaining(read(pem).id) });
  expect(read(pem).certificates).toMatchObject([{ subject: 'CN=Test root', issuer: 'CN=Test root', isCa: true }]);
});

test('a damaged block never hides the good one after it', () => {
  const [good] = read(pem).certificates;
  const junk = fc.oneof(
    fc.string(),
    fc.constantFrom('\n', '\r', '=', ':', '-----END ', '-----BEGIN CERTIFICATE-----\n'),
  );
  fc.assert(
    fc.property(fc.nat(other.length), fc.nat(40), junk, (at, cut, text) => {
      expect(read(`${other.slice(0, at)}${text}${other.slice(at + cut)}\n${pem}`).certificates).toContainEqual(good);
    }),
    { seed: 1, numRuns: 500 },
  );
});
