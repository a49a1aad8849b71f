import { execFile, spawn } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { eventually, freePort, kubectl, type Sandbox, statePath } from '@/e2e/lab';
import { cachePath } from '@/e2e/lab/cache';

export const IMAGE_ARCHIVE = cachePath('hookline.tar');
export const CHART = join(import.meta.dirname, '../../deploy/chart');

export async function helm(args: string[], values: object = {}): Promise<string> {
  const file = statePath(`values-${process.hrtime.bigint()}.json`);
  writeFileSync(file, JSON.stringify({ image: { repository: 'lab.local/hookline' }, ...values }));
  return (await promisify(execFile)(cachePath('helm/bin/helm'), [...args, '--values', file])).stdout;
}

/** The lab has no provisioner, so the chart's claim finds this. */
export async function provideVolume(sandbox: Sandbox): Promise<void> {
  const path = statePath('volumes', sandbox.namespace);
  mkdirSync(path, { recursive: true });
  const anyNode = { matchExpressions: [{ key: 'kubernetes.io/hostname', operator: 'Exists' }] };
  await sandbox.apply({
    apiVersion: 'v1',
    kind: 'PersistentVolume',
    metadata: { name: sandbox.namespace },
    spec: {
      capacity: { storage: '1Gi' },
      accessModes: ['ReadWriteOnce'],
      local: { path },
      nodeAffinity: { required: { nodeSelectorTerms: [anyNode] } },
    },
  });
}

/** Runs the command that the chart's notes print, on a free port, and gives the dashboard's address. */
export async function openByNotes(sandbox: Sandbox, notes: string): Promise<string> {
  const port = await freePort();
  const args = /kubectl (.* port-forward .*)/.exec(notes)?.[1]?.replace(/7380$/, `${port}:7380`).split(' ') ?? [];
  const forward = spawn('kubectl', args, { stdio: 'ignore' });
  sandbox.defer(() => forward.kill());
  const url = `http://localhost:${port}`;
  await eventually(async () => (await fetch(`${url}/readyz`)).ok);
  return url;
}

export async function tokenByNotes(notes: string): Promise<string> {
  return (await kubectl(...(/kubectl (.* create token .*)/.exec(notes)?.[1]?.split(' ') ?? []))).trim();
}
