import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { readSettings } from './read-settings';
import { flagOf, SETTINGS } from './settings';
import { UserError } from './user-error';

const folder = mkdtempSync(join(tmpdir(), 'settings-'));
const config = join(folder, 'settings.yaml');
afterAll(() => rmSync(folder, { recursive: true }));

function read(file: string | Buffer, environment = {}, flags = {}) {
  writeFileSync(config, file);
  return readSettings({ config, ...flags }, environment);
}

test('a flag beats a variable, which beats the file', () => {
  const file = 'port: 1\nmaxRate: 1\nmaxInFlight: 1\nreview: true';
  const environment = { HOOKLINE_PORT: '2', HOOKLINE_MAX_RATE: '2\n', HOOKLINE_REVIEW: 'false', HOOKLINE_HOST: '' };
  expect(read(file, environment, { port: '3' })).toMatchObject({
    port: 3,
    maxRate: 2,
    maxInFlight: 1,
    review: false,
    host: '127.0.0.1',
  });
});

test("the kubelet's variables for a Service named hookline are no settings", () => {
  const links = { HOOKLINE_PORT: 'tcp://10.96.0.5:443', HOOKLINE_LOCAL_PORT: 'tcp://10.96.0.6:80' };
  expect(read('', links)).toEqual(readSettings({}, {}));
});

test.for([
  ['\ufeffport: 1\r\n# note\r\n', { port: 1 }],
  ['{"port": 1, "review": true, "context": null}', { port: 1, review: true, context: undefined }],
  ['---\nport: "1"\n---\n', { port: 1 }],
  ['context: 010\nhost:\nreview: yes', { context: '010', host: '127.0.0.1', review: true }],
  ['reviewTarget: a\ninterval: 1m30s', { reviewTarget: ['a'], interval: 90_000 }],
  ['dataDir: data\ntlsKey: /tls.key', { dataDir: join(folder, 'data'), tlsKey: '/tls.key' }],
])('reads %j', ([file, settings]) => expect(read(file)).toMatchObject(settings));

test.for([
  ['prot: 1', '"prot" is not a setting.'],
  ['data-dir: x', '"data-dir" is not a setting: write dataDir.'],
  ['__proto__: x', '"__proto__" is not a setting'],
  ['port: 1\nport: 2', 'repeats a key at line 2'],
  ['port: [1]', 'port must be a single value'],
  ['port: 0x10', 'port must be a whole number from 0 to 65535, not "0x10"'],
  ['dataDir: ""', 'dataDir must not be empty'],
  ['interval: 2', 'interval must be a duration with a unit'],
  ['reviewTarget: &a [*a]', 'alias'],
  ['port=1', 'must hold lines such as'],
  ['port: 1\n---\nhost: x', 'more than one document'],
  [Buffer.from('\ufeffport: 1', 'utf16le'), 'is not UTF-8'],
  [`#${'x'.repeat(70_000)}`, 'larger than 64 KiB'],
])('refuses file %#', ([file, message]) => expect(() => read(file)).toThrow(message));

test.for([
  'notifyUrl: hush',
  'notifyUrl: [hush]',
  'notifyUrl: "hush',
  'notifyUrl: https://a:hush@b',
  'notifyUrl:https://b/hush: x',
])('no error quotes the secret in %s', (file) => expect(() => read(file)).toThrow(/^(?!.*hush)/s));

test('any file gives settings or one sentence', () => {
  const word = fc.constantFrom(
    ...Object.keys(SETTINGS),
    ...': |: |\n|  |- |[|]|{|}|&a |*a|!!int |"|1|2s|---|?|,'.split('|'),
  );
  const property = fc.property(fc.array(word, { maxLength: 12 }), (words) => {
    try {
      read(words.join(''));
    } catch (error) {
      expect(error).toBeInstanceOf(UserError);
    }
  });
  fc.assert(property, { seed: 6, numRuns: 1500 });
});

test('the manual lists every setting', () => {
  const manual = readFileSync(join(import.meta.dirname, '../docs/settings.md'), 'utf8');
  const missing = Object.entries(SETTINGS).filter(
    ([name, { secret }]) => !manual.includes(`\`${secret ? name : flagOf(name)}`),
  );
  expect(missing.map(([name]) => name)).toEqual([]);
});
