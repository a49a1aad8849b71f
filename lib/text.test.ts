import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { matchesPattern } from './model/target-pattern';
import { duration, list, shell } from './text';

test.each([
  [150, '150 ms'],
  [999.7, '1 s'],
  [3640, '3.6 s'],
  [720_000, '12 min'],
  [18_000_000, '5 h'],
  [86_400_000 * 41.9, '41 days'],
])('%d ms is %s', (ms, text) => expect(duration(ms)).toBe(text));

test.each([
  ['', ''],
  ['aa', 'a'],
  ['ab', 'a and b'],
  ['abcd', 'a, b, c and d'],
  ['abcde', 'a, b, c and 2 more'],
])('a list of %j', (items, text) => expect(list(items)).toBe(text));

test('a real shell reads each quoted word back as it was', () => {
  const words = fc
    .sample(fc.string({ unit: 'grapheme-ascii' }), { seed: 1, numRuns: 300 })
    .map((word) => word.replaceAll('\0', ''));
  const printed = execFileSync('sh', ['-c', shell('printf', '%s\\0', ...words)], { encoding: 'utf8' });
  expect(printed.split('\0').slice(0, -1)).toEqual(words);
});

test('globs agree with the regular expression that they stand for', () => {
  const text = (letters) => fc.string({ unit: fc.constantFrom(...letters), maxLength: 6 });
  fc.assert(
    fc.property(text('ab/*?'), text('ab/'), (glob, id) => {
      const expected = new RegExp(`^${glob.replaceAll('*', '.*').replaceAll('?', '.')}$`).test(id);
      expect(matchesPattern(glob, { id, name: id, configuration: id })).toBe(expected);
    }),
    { seed: 1, numRuns: 2000 },
  );
});
