import { createReadStream } from 'node:fs';
import { readdir, realpath, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { compareText } from '@/lib/collections';
import { readAtMost } from '@/server/read-at-most';
import { describeFileError } from '@/server/system-error';
import { UserError } from '@/server/user-error';
import { type Manifest, parseManifests } from './parse';

/** For each file, and for standard input. The largest operators ship about 10 MiB, nearly all of it CRD schemas. */
export const MAX_MEBIBYTES = 32;
export const STANDARD_INPUT = '-';

const MANIFEST_NAME = /\.(ya?ml|json)$/i;

function refusal(name: string): (error: unknown) => never {
  return (error) => {
    throw error instanceof UserError ? error : new UserError(`Cannot read ${name}: ${describeFileError(error)}.`);
  };
}

async function textOf(stream: Readable, name: string): Promise<string> {
  const bytes = await readAtMost(stream, MAX_MEBIBYTES * 2 ** 20);
  if (!bytes) throw new UserError(`${name} is larger than ${MAX_MEBIBYTES} MiB. Split it.`);
  return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
}

/** `seen` holds real paths, so that neither a link nor a repeated argument leads to anything twice. */
async function* filesAt(path: string, seen: Set<string>): AsyncGenerator<string> {
  const folder = (await stat(path).catch(refusal(path))).isDirectory();
  // A pipe, as in <(helm template .), has no real path.
  const real = await realpath(path).catch(() => path);
  if (seen.has(real)) return;
  seen.add(real);
  if (!folder) return yield path;
  const entries = await readdir(path, { withFileTypes: true }).catch(refusal(path));
  for (const entry of entries.sort((a, b) => compareText(a.name, b.name))) {
    if (entry.name.startsWith('.') || entry.name === 'node_modules') continue;
    const child = join(path, entry.name);
    const kind = entry.isSymbolicLink() ? await stat(child).catch(() => undefined) : entry;
    if (kind?.isDirectory() || (kind?.isFile() !== false && MANIFEST_NAME.test(entry.name)))
      yield* filesAt(child, seen);
  }
}

/**
 * The objects in files, in the .yaml, .yml and .json files under folders, and for `-` on standard input.
 * Under a folder, documents of other sorts, such as Helm values, are passed over.
 */
export async function* readManifests(paths: string[], stdin?: Readable): AsyncGenerator<Manifest> {
  const seen = new Set<string>();
  for (const path of new Set(paths)) {
    if (path === STANDARD_INPUT) {
      const name = 'standard input';
      yield* parseManifests(await textOf(stdin ?? process.stdin, name).catch(refusal(name)), '<stdin>');
      continue;
    }
    for await (const file of filesAt(path, seen)) {
      yield* parseManifests(await textOf(createReadStream(file), file).catch(refusal(file)), file, file !== path);
    }
  }
}
