import { randomBytes } from 'node:crypto';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isCrossOrigin } from '@/server/http/exchange';
import { LIMITS } from '@/server/http/limits';
import { readCookies, seal, unseal, writeCookies } from './cookies';
import { localPath } from './sign-in';

test('sign-in never leads off the site', () => {
  const piece = fc.constantFrom('/', '\\', '\t', '\n', ' ', '.', '..', '@', 'other.example', 'https:', '%2f', 'é');
  const property = fc.property(fc.array(piece), (pieces) => {
    expect(new URL(localPath(pieces.join('')), 'https://here.example').host).toBe('here.example');
  });
  fc.assert(property, { seed: 6, numRuns: 3000 });
  expect(localPath('/backend?id=a%2Fb')).toBe('/backend?id=a%2Fb');
});

test.for([20, 3000, LIMITS.tokenBytes])('a token of %i bytes fits cookies, and opens with its key alone', (length) => {
  const [token, key] = ['t'.repeat(length), randomBytes(32)];
  const cookies = writeCookies(seal(token, key), { secure: true, lasting: true });
  for (const cookie of cookies) expect(cookie.length).toBeLessThan(4096);
  const sealed = readCookies(['theme=dark', ...cookies.map((cookie) => cookie.split(';')[0])].reverse().join('; '));
  expect(unseal(sealed, key)?.token).toBe(token);
  for (const wrong of ['', sealed.slice(0, 30), sealed.slice(0, -2)]) expect(unseal(wrong, key)).toBeUndefined();
  expect(unseal(sealed, randomBytes(32))).toBeUndefined();
});

test.for([
  [{}, false],
  [{ origin: 'http://here:80', 'sec-fetch-site': 'same-origin' }, false],
  [{ origin: 'http://here:7380' }, false],
  [{ origin: 'http://proxy', 'x-forwarded-host': 'proxy' }, false],
  [{ origin: 'http://here:7381' }, true],
  [{ origin: 'null' }, true],
  [{ origin: 'http://here:7380', 'sec-fetch-site': 'same-site' }, true],
])('%j is cross-origin: %s', ([headers, expected]) => {
  expect(isCrossOrigin({ host: 'here:7380', ...headers })).toBe(expected);
});
