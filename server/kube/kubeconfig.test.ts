import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { UserError } from '@/server/user-error';
import { connect } from './connection';
import { NoClusterError } from './errors';
import { loadClusterAccess } from './kubeconfig';
import { parseKubeconfig } from './kubeconfig-file';

const root = mkdtempSync(join(tmpdir(), 'kubeconfig-'));
afterAll(() => rmSync(root, { recursive: true }));

function write(name, content) {
  const path = join(root, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, typeof content === 'string' || Buffer.isBuffer(content) ? content : stringify(content));
  return path;
}

const SECRET = 's3cr3t';
const config = (user = {}, cluster = {}, rest = {}) => ({
  'current-context': 'x',
  contexts: [{ name: 'x', context: { cluster: 'c', user: 'u' } }],
  clusters: [{ name: 'c', cluster: { server: 'https://127.0.0.1:1', ...cluster } }],
  users: [{ name: 'u', user }],
  ...rest,
});

test('merges files: the first wins, missing ones are skipped, paths are relative to their own file', async () => {
  const user = { tokenFile: 'token', exec: { command: './plugin' } };
  const first = write('a/config', config(user, {}, { clusters: null }));
  const second = write(
    'b/config',
    config({ token: 'loses' }, { 'certificate-authority': '../ca' }, { 'current-context': 'y' }),
  );
  const KUBECONFIG = [join(root, 'missing'), '', write('empty', ''), first, second, first].join(delimiter);
  expect(await loadClusterAccess({}, { KUBECONFIG })).toMatchObject({
    context: 'x',
    cluster: { caFile: join(root, 'ca') },
    user: { token: undefined, tokenFile: join(root, 'a/token'), exec: { command: join(root, 'a/plugin') } },
  });
  expect((await loadClusterAccess({ kubeconfig: second, context: 'x' }, { KUBECONFIG })).user.token).toBe('loses');
});

test('takes the home file, then the in-cluster account, and then gives up', async () => {
  write('home/.kube/config', config());
  write('account/token', 'token');
  write('account/namespace', 'hookline\n');
  const account = join(root, 'account');
  const pod = { HOME: root, KUBERNETES_SERVICE_HOST: 'fd00::1', KUBERNETES_SERVICE_PORT: '443' };
  expect((await loadClusterAccess({}, { ...pod, HOME: join(root, 'home') }, account)).context).toBe('x');
  expect(await loadClusterAccess({}, pod, account)).toMatchObject({
    podNamespace: 'hookline',
    cluster: { server: 'https://[fd00::1]:443', caFile: join(account, 'ca.crt') },
    user: { tokenFile: join(account, 'token') },
  });
  await expect(loadClusterAccess({}, { HOME: root }, account)).rejects.toBeInstanceOf(NoClusterError);
  await expect(loadClusterAccess({ context: 'prod' }, pod, account)).rejects.toThrow('has no context "prod"');
});

const clean = stringify(config({ token: SECRET }, { 'insecure-skip-tls-verify': true }));

test.each([
  ['a BOM and CRLF', `\uFEFF${clean.replaceAll('\n', '\r\n')}`],
  ['document markers', `---\n${clean}---\n`],
  ['YAML 1.1 booleans', clean.replace('true', 'yes')],
  ['a repeated key', `current-context: old\n${clean}`],
  ['a merge key', `base: &base {token: ${SECRET}}\n${clean.replace(`token: ${SECRET}`, '<<: *base')}`],
])('reads a file with %s', async (_, source) => {
  const load = (name, text) => loadClusterAccess({ kubeconfig: write(name, text) });
  expect(await load('variant', source)).toEqual(await load('clean', clean));
});

test.each([
  [`users:\n- user:\n    token: "${SECRET}\n  x: [`, /not valid YAML at line \d+/],
  [`users: *${SECRET}`, /an alias or a merge key/],
  [SECRET, /is not a kubeconfig/],
  ['', /defines no context/],
  [Buffer.from(`\uFEFF${clean}`, 'utf16le'), /save it as UTF-8/],
  ['#'.repeat(9 * 2 ** 20), /larger than 8 MiB/],
  [config({ token: [SECRET] }), /users\[0\].user.token has the wrong type/],
  [config({}, {}, { 'current-context': '' }), /no current context.*it has x/],
  [config({}, {}, { clusters: [] }), /names the cluster "c"/],
  [config({}, {}, { users: [] }), /names the user "u"/],
  [config({}, {}, { users: [{ name: 'u' }, { name: 'u' }] }), /two users named "u"/],
  [config({}, { server: '' }), /no server address/],
  [config({}, { server: `ftp://u:${SECRET}@host` }), /not an http or https URL/],
  [config({}, { 'proxy-url': `ftp://u:${SECRET}@host` }), /proxy-url .* is not an http/],
  [config({}, { 'certificate-authority': 'nowhere' }), /nowhere: no such file/],
  [config({}, { 'certificate-authority-data': btoa('junk') }), /holds no PEM certificate/],
  [config({}, { 'certificate-authority': 'ca', 'insecure-skip-tls-verify': true }), /remove one/],
  [config({ 'client-certificate-data': btoa('junk') }), /without its key/],
  [config({ 'client-certificate-data': btoa('junk'), 'client-key-data': btoa(SECRET) }), /not a matching pair/],
  [config({ 'client-key': `-----BEGIN PRIVATE KEY-----${SECRET}` }), /looks like its content/],
  [config({ token: `${SECRET}\nmore` }), /line break/],
  [config({ tokenFile: write('blank', '\n') }), /is empty/],
  [config({ 'as-groups': ['ops'] }), /sets no "as"/],
  [config({ exec: { command: 'plugin', apiVersion: 'v1alpha1' } }), /needs apiVersion/],
  [config({ 'auth-provider': { name: 'gcp' } }), /use its exec plugin/],
])('refuses broken kubeconfig %# in one line that quotes no credential', async (content, sentence) => {
  const error = await connect({ kubeconfig: write('broken', content) }).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(UserError);
  expect(error).not.toBeInstanceOf(NoClusterError);
  expect(error.message).toMatch(sentence);
  expect(error.message).not.toMatch(new RegExp(`${SECRET}|\n`));
});

test('a damaged file is read or refused, and its token never shows', () => {
  const damage = fc.string({ unit: fc.constantFrom(...':-[]{}&*!|>"\'#%\n\t a1'), maxLength: 6 });
  const property = fc.property(fc.nat(clean.length), fc.nat(10), damage, (at, cut, text) => {
    try {
      parseKubeconfig(clean.slice(0, at) + text + clean.slice(at + cut), 'config');
    } catch (error) {
      expect(error).toBeInstanceOf(UserError);
      expect(error.message).not.toContain(SECRET);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});
