import { access, constants, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { z } from 'zod';
import { record } from '@/lib/recording/export';
import { BadRecording } from '@/lib/recording/format';
import { MARGIN_MS } from '@/lib/recording/incident';
import { backendsOf, type Span, type Subject } from '@/lib/rollout/watched';
import { shell } from '@/lib/text';
import type { Live } from '@/server/live';
import { encode } from '@/server/recording/file';
import { parseValue } from '@/server/settings';
import { describeFileError } from '@/server/system-error';
import { UserError } from '@/server/user-error';

/** A rollout cannot be run again for the camera, so a place that cannot take the file is refused before it starts. */
export async function checkDestination(flag: unknown): Promise<string | undefined> {
  const given = parseValue(z.string().regex(/[^/]$/, 'must name a file').optional(), flag, '--record');
  if (given === undefined) return undefined;
  const path = await realpath(given).catch(() => given);
  const refuse = (why: string): never => {
    throw new UserError(`Cannot record to ${given}: ${why}.`);
  };
  if ((await stat(path).catch(() => undefined))?.isFile() === false) refuse('it is not a regular file');
  await access(`${dirname(path)}/`, constants.W_OK).catch((error: unknown) => refuse(describeFileError(error)));
  return path;
}

function whyNot(error: unknown): string {
  if (error instanceof BadRecording) return `it ${error.message}`;
  return error instanceof Error && !('errno' in error) ? error.message.replace(/\.$/, '') : describeFileError(error);
}

/** Returns whether it was written. If not, a file that was there is untouched. */
export async function recordWatch(path: string, live: Live, subject: Subject, span: Span): Promise<boolean> {
  const draft = `${path}.${process.pid}.tmp`;
  try {
    const backends = backendsOf(live.journal.fold, subject).map(({ id }) => id);
    const recording = record(live.source, { from: span.start - MARGIN_MS, to: span.end, backends });
    await writeFile(draft, await encode(recording), { flag: 'wx' });
    await rename(draft, path);
    process.stderr.write(`Recorded. To see it: ${shell('hookline', 'replay', path)}\n`);
    return true;
  } catch (error) {
    await rm(draft, { force: true });
    process.stderr.write(`Nothing was recorded to ${path}: ${whyNot(error)}.\n`);
    return false;
  }
}
