import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { type Finished, type PodBackend, runHookline, statePath } from '@/e2e/lab';
import type { WatchResult } from '@/lib/rollout/watched';

export type Result = WatchResult & { finished: boolean; changed: boolean; command?: { exitCode: number | null } };

export function fileOf(...manifests: unknown[]): string {
  const file = join(mkdtempSync(statePath('manifests-')), 'manifest.yaml');
  writeFileSync(file, manifests.map((manifest) => stringify(manifest, { version: '1.1' })).join('---\n'));
  return file;
}

export function applying(...manifests: unknown[]): string[] {
  return ['kubectl', 'apply', '--server-side', '--field-manager=lab', '--force-conflicts', '-f', fileOf(...manifests)];
}

export function watchArgs(backend: PodBackend, command: string[], flags: string[] = []): string[] {
  const tail = command.length > 0 ? ['--', ...command] : [];
  return ['watch', backend.workload, '-n', backend.namespace, '--json', ...flags, ...tail];
}

export function resultOf(finished: Finished): Result & Finished & { told: string } {
  if (!finished.stdout.startsWith('{')) throw new Error(`hookline watch gave no result: ${finished.stderr}`);
  const result: Result = JSON.parse(finished.stdout);
  return { ...result, ...finished, told: `${finished.stderr}${result.sentence}` };
}

export async function watch(backend: PodBackend, command: string[], flags?: string[]) {
  return resultOf(await runHookline(watchArgs(backend, command, flags)));
}
