import { mkdtempSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { BadRecording } from '@/lib/recording/format';
import { LIMITS, sourceOf } from '@/lib/recording/recording';
import { disturbedUpgrade, liveSource } from '@/lib/recording/testing/story';
import { VIEW_QUERIES } from '@/lib/testing/arbitraries';
import { BACKEND, T0, TARGET, target } from '@/lib/testing/world';
import { render } from '@/lib/views';
import { NotFound } from '@/lib/views/moment';
import { type Source, TooMuch } from '@/lib/views/source';
import { decode, readRecording } from './file';
import { deadline } from './subject';
import { exported } from './testing/replayed';

const folder = mkdtempSync(join(tmpdir(), 'hookline-'));
afterAll(() => rmSync(folder, { recursive: true }));

const text = exported(liveSource(disturbedUpgrade()));
const packed = gzipSync(text);
const lines = text.trimEnd().split('\n');
const [header] = lines;
const runs = { seed: 4, numRuns: Number(process.env.PROPERTY_RUNS ?? 300) };

function saved(content, name = 'incident.jsonl.gz'): string {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}
const holding = (...rows) =>
  [header, ...rows.map((row) => JSON.stringify(row)), `{"observations":${rows.length}}`].join('\n');
const many = (count, row) =>
  [header, ...Array.from({ length: count }, (_, n) => JSON.stringify(row(n))), `{"observations":${count}}`].join('\n');
const endpoint = { host: '10.0.0.1', port: 1, inRotation: true };

test.each([
  ['renamed', packed, 'notes.txt'],
  ['decompressed by a browser', text, 'incident.jsonl.gz'],
  ['saved by a Windows editor', `\uFEFF${text.replaceAll('\n', '\r\n')}\r\n`, 'incident.jsonl'],
  [
    'its keys were reordered',
    text.replace(header, JSON.stringify(Object.fromEntries(Object.entries(JSON.parse(header)).reverse()))),
    'incident.jsonl',
  ],
  ['without its last newline', text.trimEnd(), 'incident'],
])('a file opens when %s', async (_, content, name) => {
  expect(await readRecording(saved(content, name))).toEqual(decode(packed));
});

test.each([
  ['is empty', () => ''],
  ['is not a Hookline recording', () => 'apiVersion: v1\nkind: Config\n'],
  ['is not a Hookline recording', () => gzipSync('{"log":{"version":"1.2"}}\n')],
  ['is not a Hookline recording', () => '{"about":"hookline-recording"}\n'],
  ['is from a newer Hookline: its format is version 2', () => '{"format":"hookline-recording","version":2}\nanything'],
  ['is cut short', () => packed.subarray(0, -1)],
  ['is cut short', () => `${lines.slice(0, -1).join('\n')}\n`],
  ['is cut short', () => text.slice(0, 60)],
  ['is damaged: it does not decompress', () => Buffer.from(packed).fill(0, packed.length - 8, packed.length - 4)],
  ['is damaged at line 3 (it is not JSON)', () => lines.with(2, '[1,').join('\n')],
  ['observations, and there are', () => lines.toSpliced(2, 1).join('\n')],
  ['more follows the end', () => text + text],
  ['its times are out of order', () => text.replace('"to":"2030', '"to":"2029')],
  ['no kind of fact "constructor"', () => holding([T0, '', 'constructor', '', {}])],
  ['no kind of fact "?[2J"', () => holding([T0, '', '\x1b[2J', '', {}])],
  ['no kind of fact "endpoint"', () => holding([T0, '', 'endpoint', 'a', endpoint])],
  ['endpoint.port: Invalid input', () => holding([T0, BACKEND, 'endpoint', 'a', { ...endpoint, port: '1' }])],
  ['a number is out of range', () => holding([T0, BACKEND, 'endpoint', 'a', { ...endpoint, port: 1e300 }])],
  ['filed under a wrong name', () => holding([T0, 'elsewhere', 'target', TARGET, target()])],
  ['nested more than 16 deep', () => `${header}\n${'['.repeat(100_000)}${']'.repeat(100_000)}\n`],
  ['has a line of more than 2,097,152 characters', () => `${header}\n${' '.repeat(LIMITS.lineLength)}[]\n`],
  ['holds more than 200,000 observations', () => many(LIMITS.observations + 1, () => [0, '', 'crd', '', null])],
  ['inflates to more than 64 MiB', () => Buffer.concat(Array(10_000).fill(gzipSync(Buffer.alloc(2 ** 20))))],
  ['too much work', () => many(5000, (n) => [T0 + n, BACKEND, 'endpoint', `${n}`, endpoint])],
  [
    'too much work',
    () => many(4000, (n) => (n % 2 ? [T0, `${n}`, 'pace', '', null] : [T0 + n, '', 'observer', '', null])),
  ],
])('a refusal names the file and says "%s"', async (words, content) => {
  const path = saved(content());
  const { message } = await readRecording(path).then(
    () => ({ message: 'It opened.' }),
    (error) => error,
  );
  expect(message).toContain(words);
  expect(message.startsWith(`${path} `)).toBe(true);
});

test('a huge file is not read to its end, and a missing one is named', async () => {
  const huge = saved('');
  truncateSync(huge, 2 ** 36);
  await expect(readRecording(huge)).rejects.toThrow('is larger than 64 MiB');
  await expect(readRecording(folder)).rejects.toThrow('it is a folder');
  await expect(readRecording(join(folder, 'none'))).rejects.toThrow('no such file');
});

test('no beginning of a file passes for the whole', () => {
  for (let length = 20; length < packed.length; length += 7)
    expect(() => decode(packed.subarray(0, length))).toThrow('cut short');
  for (let length = 40; length < text.length - 1; length += 37)
    expect(() => decode(Buffer.from(text.slice(0, length)))).toThrow('cut short');
});

/** It is refused in words, or else every page can show it. */
function refusedOrShown(bytes: Buffer): boolean {
  let source: Source;
  try {
    source = sourceOf(decode(bytes));
  } catch (error) {
    if (error instanceof BadRecording) return false;
    throw error;
  }
  const own = [
    ['backend', { id: BACKEND }],
    ['reach', { target: TARGET }],
    ['summary', { backend: BACKEND }],
  ];
  for (const [name, query] of [...VIEW_QUERIES, ...own]) {
    try {
      render(source, name, { ...query, at: name === 'backend' ? T0 + 63_000 : undefined });
    } catch (error) {
      if (!(error instanceof NotFound)) throw error;
    }
  }
  return true;
}

test('fuzz: changed bytes', () => {
  const edits = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 3 });
  fc.assert(
    fc.property(fc.constantFrom(packed, Buffer.from(text)), edits, (original, changes) => {
      const bytes = Buffer.from(original);
      for (const [place, byte] of changes) bytes[place % bytes.length] = byte;
      refusedOrShown(bytes);
    }),
    runs,
  );
});

test('fuzz: changed values, mostly of the right type', { timeout: runs.numRuns * 200 }, () => {
  const odd = fc.record({
    place: fc.nat(),
    string: fc.oneof(fc.constantFrom('', '__proto__', 'constructor', '*', '(', 'a', 'a b', BACKEND), fc.string()),
    number: fc.constantFrom(0, -1, 0.5, 2.5e14, -2.5e14, T0, T0 + 62_000),
    boolean: fc.boolean(),
    object: fc.oneof(fc.constantFrom(null, [], {}), fc.jsonValue({ maxDepth: 2 })),
  });
  const slotsIn = (value) =>
    typeof value === 'object' && value
      ? Object.keys(value).flatMap((key) => [[value, key], ...slotsIn(value[key])])
      : [];
  let shown = 0;
  fc.assert(
    fc.property(fc.array(odd, { minLength: 1, maxLength: 3 }), (changes) => {
      const rows = lines.map((line) => JSON.parse(line));
      const slots = slotsIn(rows);
      for (const change of changes) {
        const [parent, key] = slots[change.place % slots.length];
        parent[key] = change[typeof parent[key]];
      }
      shown += Number(refusedOrShown(Buffer.from(rows.map((row) => JSON.stringify(row)).join('\n'))));
    }),
    runs,
  );
  expect(shown).toBeGreaterThan(runs.numRuns / 10);
});

test('work that never ends is stopped, and nothing is read after it', () => {
  const patient = deadline(20_000);
  expect(patient(() => 7)).toBe(7);
  expect(() => patient(() => render(liveSource(disturbedUpgrade()), 'rollout', { id: 'x' }))).toThrow(NotFound);

  const bounded = deadline(20);
  expect(() =>
    bounded(() => {
      for (;;);
    }),
  ).toThrow(TooMuch);
  expect(() => bounded(() => 7)).toThrow('was given up');
});

test('a file of version 1 still opens, with the verdict that it had', () => {
  const source = sourceOf(decode(readFileSync(join(import.meta.dirname, 'testing/version-1.jsonl.gz'))));
  const { rollout } = render(source, 'rollout', { id: source.about().recording.chapters[0].rollout });
  expect(rollout).toMatchObject({
    id: 'service/load-balancer/address-pools/443@1799066310877',
    verdict: 'disturbed',
    downMs: 10270,
    degradedMs: 2421,
  });
});
