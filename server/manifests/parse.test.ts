import fc from 'fast-check';
import { expect, test } from 'vitest';
import { UserError } from '@/server/user-error';
import { parseManifests } from './parse';

const parse = (text) => [...parseManifests(text, 'f')];
const places = (text) => parse(text).map(({ object, line }) => `${object.kind}:${line}`);
const HEAD = 'apiVersion: v1\nkind: A\n';
const JSON_A = '{"apiVersion":"v1","kind":"A"}';

test.each([
  ['documents, empty ones and comments', `# c\n---\n${HEAD}---\n---\n# c\n${HEAD}`, ['A:3', 'A:8']],
  ['CR', `${HEAD}---\n${HEAD}`.replaceAll('\n', '\r'), ['A:1', 'A:4']],
  ['CRLF', `${HEAD}---\n${HEAD}`.replaceAll('\n', '\r\n'), ['A:1', 'A:4']],
  [
    'a List',
    'apiVersion: v1\nkind: List\nitems:\n- {apiVersion: v1, kind: A}\n- {apiVersion: v1, kind: B}',
    ['A:4', 'B:5'],
  ],
  ['a list from the API', 'apiVersion: v1\nkind: PodList\nitems:\n- metadata: {}', ['Pod:4']],
  ['an empty List', 'apiVersion: v1\nkind: List\nitems:', []],
  ['JSON with tabs', '{\n\t"apiVersion": "v1",\n\t"kind": "A"\n}', ['A:1']],
  ['a JSON array', `[\n${JSON_A},\n${JSON_A}]`, ['A:2', 'A:3']],
  ['a stream of JSON', `${JSON_A}\n{\n  "apiVersion": "v1",\n  "kind": "B"\n}\n`, ['A:1', 'B:2']],
  ['nothing', '', []],
])('reads %s', (_, text, expected) => expect(places(text)).toEqual(expected));

test('reads scalars, repeated keys and merges as Kubernetes does', () => {
  const [{ object }] = parse(`${HEAD}a: yes\nb: 2024-01-01\nc: 12:30\nd: 1\nd: 2\ne: &e {f: 1}\ng: {<<: *e}`);
  expect(object).toMatchObject({ a: true, b: '2024-01-01', c: '12:30', d: 2, g: { f: 1 } });
});

test('finds the line of a field, or of what is there of its path', () => {
  const [{ lineOf }] = parse(`${HEAD}webhooks:\n- name: a\n- name: b\n  rules: []`);
  expect([lineOf(['webhooks', 1, 'rules']), lineOf(['webhooks', 1, 'x', 0]), lineOf(['x'])]).toEqual([6, 5, 1]);
});

const bomb = Array.from({ length: 30 }, (_, i) => `a${i + 1}: &a${i + 1} [*a${i}, *a${i}, *a${i}]`).join('\n');
const mergeBomb = Array.from({ length: 30 }, (_, i) => `a${i + 1}: &a${i + 1} {<<: [*a${i}, *a${i}]}`).join('\n');

test.each([
  [`${HEAD}a:\n\tb: 1`, /^f:4: not valid YAML/],
  [`${HEAD}---\nname: x`, /^f:4: this is not a Kubernetes object/],
  [`${HEAD}a: ${'['.repeat(100_000)}`, /^f:3: it nests more than 200/],
  [`${HEAD}a0: &a0 [x]\n${bomb}`, /^f:1: its aliases/],
  [`${HEAD}a0: &a0 {x: 1}\n${mergeBomb}`, /^f:1: its aliases/],
  [`${HEAD}a: &a [*a]`, /refer to themselves/],
  [`${HEAD}a: *missing`, /^f:\d: .*alias/],
  [`${HEAD}a: &a 1\nb: [${'*a,'.repeat(1001)}]`, /more than 1000 aliases/],
])('refuses bad input with its place (%#)', (text, message) => expect(() => parse(text)).toThrow(message));

test('any text gives objects or an error of ours', () => {
  const piece = fc.constantFrom(
    HEAD,
    '---\n',
    'a: ',
    '- ',
    '\n',
    '  ',
    '{',
    '}',
    '[',
    ']',
    '&x ',
    '*x',
    '<<: ',
    '"',
    '|',
    '!!set ',
    '!!binary ',
    '? ',
    '%YAML 1.2\n',
    '\t',
    'items: ',
    'kind: List\n',
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 30, size: 'max' }), (pieces) => {
      try {
        for (const { line } of parse(pieces.join(''))) expect(line).toBeGreaterThan(0);
      } catch (error) {
        expect(error).toBeInstanceOf(UserError);
      }
    }),
    { seed: 1, numRuns: 500 },
  );
});
