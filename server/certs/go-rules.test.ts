import { expect, test } from 'vitest';
import { certificateBlocks } from './pem';
import { direct, rsaKey } from './testing/pki';
import { verifyChain } from './verify';

const NAME = 'webhook.policy.svc';
const builds = [direct(() => ({ serial: Buffer.from([0x80, 1]) })), direct(() => ({ key: rsaKey(768) }))];

test.each([
  ['v1.30.3', [true, true]],
  ['v1.31.0-eks-a737599', [true, true]],
  ['v1.32.1+k3s1', [false, true]],
  ['v1.33.4', [false, false]],
  ['unknown', [false, false]],
])('whether %s takes a negative serial and a 768-bit key: %j', (version, expected) => {
  const passes = builds.map((build) => {
    const { certPem, caBundlePem } = build(NAME);
    const chain = certificateBlocks(certPem);
    const caBundle = Buffer.from(caBundlePem).toString('base64');
    return !verifyChain({ chain, caBundle, serverName: NAME, now: Date.now(), version }).trust.fault;
  });
  expect(passes).toEqual(expected);
});
