import { errorCode } from '@/server/system-error';

/** A file that must be left alone. The message follows its name in a sentence. */
export class Unfit extends Error {}

export class Damaged extends Unfit {
  constructor() {
    super('is damaged');
  }
}

export function isDamage(error: unknown): boolean {
  // Only stored text is parsed.
  return error instanceof Damaged || error instanceof SyntaxError || /^SQLITE_(CORRUPT|NOTADB)/.test(errorCode(error));
}

export function isTaken(error: unknown): boolean {
  return errorCode(error).startsWith('SQLITE_BUSY');
}

/** Why a database cannot be written, and what would help. */
export function describeTrouble(error: unknown, path: string): string {
  const code = errorCode(error);
  const cause = isDamage(error) ? new Damaged() : error;
  if (cause instanceof Unfit)
    return `The file ${path} ${cause.message}, and is left as it is. Move it away to begin a new history.`;
  if (isTaken(error)) return `Another process is using ${path}. Stop it, or give this one --data-dir or --no-history.`;
  const resumes = 'Recording resumes by itself once';
  if (/^(SQLITE_FULL|SQLITE_IOERR_SHMSIZE|ENOSPC|EDQUOT)$/.test(code))
    return `The disk that holds ${path} is full. ${resumes} there is room.`;
  if (/^(SQLITE_READONLY|SQLITE_CANTOPEN|EROFS|EACCES|EPERM)/.test(code))
    return `The file ${path} or its folder is read-only to Hookline. ${resumes} it can write there.`;
  const [words] = String(error instanceof Error ? error.message : error).split('\n');
  return `Hookline cannot write ${path} (${words}). ${resumes} it can.`;
}
