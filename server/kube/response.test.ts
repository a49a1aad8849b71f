import { Readable } from 'node:stream';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readLines } from './response';

async function lines(chunks, maxBytes?) {
  const found = [];
  await readLines(Readable.from(chunks), (line) => found.push(line), maxBytes);
  return found;
}

test('lines are the same wherever the chunks are cut', async () => {
  const line = fc.string({ unit: fc.constantFrom('a', 'é', '😀', ' '), minLength: 1 });
  const property = fc.asyncProperty(fc.array(line), fc.integer({ min: 1, max: 20 }), async (expected, size) => {
    const bytes = Buffer.from(`${expected.join('\n')}\ncut off`);
    const count = Math.ceil(bytes.length / size);
    const chunks = Array.from({ length: count }, (_, i) => bytes.subarray(i * size, (i + 1) * size));
    expect(await lines(chunks)).toEqual(expected);
  });
  await fc.assert(property, { seed: 1 });
});

test('an endless line is refused', async () => {
  function* endless() {
    for (;;) yield Buffer.from('xxxx');
  }
  await expect(lines(endless(), 100)).rejects.toThrow('longer than 100 bytes');
});
