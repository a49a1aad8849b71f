// The built command, as a user runs it. It is given no way to reach the lab's cluster.
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';

const PROGRAM = join(import.meta.dirname, '../../dist/hookline.js');
const PROJECT = readFileSync(join(import.meta.dirname, 'project.yaml'), 'utf8');
const DEADLOCKED = PROJECT.replace('[kube-system, policy]', '[kube-system]');
const cwd = mkdtempSync(join(tmpdir(), 'hookline-lint-'));
afterAll(() => rmSync(cwd, { recursive: true }));

const run = (args, input) => spawnSync(process.execPath, [PROGRAM, ...args], { cwd, input, env: {}, encoding: 'utf8' });
const places = ({ stdout }) => JSON.parse(stdout).findings.map(({ file, line, code }) => `${file}:${line} ${code}`);

test('it exits with 1 for something critical, and says where, why and where to read on', () => {
  const { status, stdout } = run(['lint', '-'], PROJECT.replace('caBundle: ""', 'caBundle: Cg=='));
  expect(status).toBe(1);
  expect(stdout).toMatch(
    /^<stdin>:56: critical ca-bundle-invalid: .*creating Pods is blocked.*hookline docs ca-bundle-invalid/s,
  );
  expect(run(['docs', 'ca-bundle-invalid']).stdout).toContain('holds no certificate');
});

test('it reads a folder once, past links, Helm values, a byte-order mark and CRLF', () => {
  mkdirSync(join(cwd, 'chart/deep'), { recursive: true });
  writeFileSync(join(cwd, 'chart/deep/all.yml'), `\ufeff${DEADLOCKED.replaceAll('\n', '\r\n')}`);
  writeFileSync(join(cwd, 'chart/values.yaml'), 'replicas: 2\n');
  writeFileSync(join(cwd, 'chart/README.md'), '{{ not: [yaml');
  symlinkSync('..', join(cwd, 'chart/deep/up'));
  const result = run(['lint', '--json', 'chart', 'chart/deep/all.yml']);
  expect([result.status, places(result)]).toEqual([0, ['chart/deep/all.yml:56 self-deadlock']]);
});

test.each([
  ['-', '', 'The input holds no Kubernetes object.'],
  ['-', 'a: [\n', '<stdin>:2: not valid YAML'],
  ['-', Buffer.from(`\ufeff${PROJECT}`, 'utf16le'), 'it is not UTF-8 text'],
  ['-', Buffer.alloc(33 * 2 ** 20, '#'), 'larger than 32 MiB'],
  ['absent.yaml', '', 'Cannot read absent.yaml: no such file'],
])('it exits with 2 for bad input (%#)', (path, input, cause) => {
  expect(run(['lint', path], input)).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining(cause) });
});
